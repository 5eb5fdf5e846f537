#include "simulator.h"

#include <ucontext.h>

#include <algorithm>
#include <cstdarg>
#include <utility>

namespace rankwise::simulation {
namespace {

constexpr size_t kStackBytes = 120 * 1024;
constexpr auto kLongestWakeUp = 50us;
/// Reading the clock takes time, so that no two readings are equal and a spinning thread gets on.
constexpr auto kReading = 4us;

}  // namespace

void Simulator::trace(const char* format, ...) const {
  if (!is_tracing) return;
  std::printf("%11.3Lf ", (now() - kStart) / 1.0ms);
  va_list arguments;
  va_start(arguments, format);
  std::vprintf(format, arguments);
  va_end(arguments);
  std::puts("");
  std::fflush(stdout);
}

void Simulator::at(Time time, std::function<void()> action) {
  if (free_actions_.empty()) {
    free_actions_.push_back(actions_.size());
    actions_.emplace_back();
  }
  actions_[free_actions_.back()] = std::move(action);
  agenda_.push_back({time, appointments_++, free_actions_.back()});
  std::ranges::push_heap(agenda_, std::greater());
  free_actions_.pop_back();
}

void Simulator::spawn(Process& process, std::function<void()> body, const void* owner) {
  Fiber& fiber = fibers_.emplace_back(Fiber{process, std::move(body), owner});
  process.fibers.push_back(&fiber);
  wake(fiber, now());
}

void Simulator::notify(Process& process) {
  for (Fiber* fiber : process.fibers) {
    if (!fiber->awaited || !(*fiber->awaited)()) continue;
    fiber->awaited = nullptr;
    wake(*fiber, now());
  }
}

void Simulator::thaw(Process& process) {
  process.is_frozen = false;
  for (Fiber* fiber : process.fibers) {
    if (std::exchange(fiber->is_due, false)) wake(*fiber, now());
  }
}

void Simulator::wake(Fiber& fiber, Time time) {
  at(std::max(time, fiber.process.clock) + up_to(kLongestWakeUp), [&fiber, turn = fiber.turn] {
    if (fiber.turn != turn) return;
    fiber.is_due = fiber.process.is_frozen;
    if (!fiber.is_due) simulator().resume(fiber);
  });
}

void Simulator::enter(Process* process) {
  if (process) process->clock = std::max(process->clock, now_);
  if (Process* const left = std::exchange(process_, process)) notify(*left);
}

// A fiber starts with setcontext, and switches with _longjmp, which makes no system call.
void Simulator::resume(Fiber& fiber) {
  digest_ = digest_ * 0x9e3779b97f4a7c15 + now_.time_since_epoch().count();
  fiber.turn++;
  fiber.awaited = nullptr;
  running_ = &fiber;
  enter(&fiber.process);
  if (!_setjmp(context_)) fiber.stack ? _longjmp(fiber.context, 1) : start(fiber);
  running_ = nullptr;
  if (fiber.has_ended) {
    std::erase(fiber.process.fibers, &fiber);
    fiber.stack.reset();
    fiber.body = nullptr;
  }
  enter(nullptr);
}

void Simulator::start(Fiber& fiber) {
  fiber.stack = std::make_unique_for_overwrite<std::byte[]>(kStackBytes);
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {fiber.stack.get(), 0, kStackBytes};
  context.uc_link = nullptr;
  const auto run = [] {
    simulator().running_->body();
    simulator().running_->has_ended = true;
    simulator().suspend();
  };
  makecontext(&context, run, 0);
  setcontext(&context);
  std::abort();
}

void Simulator::suspend() {
  if (!_setjmp(running_->context)) _longjmp(context_, 1);
}

bool Simulator::run_until(const Condition& holds, Duration limit) {
  const Time deadline = now_ + limit;
  while (!holds()) {
    if (agenda_.empty() || agenda_.front().time > deadline) {
      now_ = std::max(now_, deadline);
      return false;
    }
    std::ranges::pop_heap(agenda_, std::greater());
    const Appointment next = agenda_.back();
    agenda_.pop_back();
    now_ = std::max(now_, next.time);
    free_actions_.push_back(next.action);
    std::exchange(actions_[next.action], nullptr)();
  }
  return true;
}

void Simulator::run_for(Duration duration) {
  run_until([] { return false; }, duration);
}

Time Simulator::read_clock() {
  Process& process = *process_;
  const Time reading = process.clock += kReading;
  if (process.readings_to_freeze > 0 && --process.readings_to_freeze == 0) {
    process.is_frozen = running_->is_due = true;
    suspend();
  }
  return reading;
}

bool Simulator::wait(const Condition& holds, Time deadline) {
  if (!running_) {
    Process* const entered = process_;
    enter(nullptr);
    const bool has_held = run_until(holds, deadline - now_);
    enter(entered);
    return has_held;
  }
  while (!holds()) {
    if (now() >= deadline) return false;
    running_->awaited = &holds;
    if (deadline != kNever) wake(*running_, deadline);
    suspend();
  }
  return true;
}

}  // namespace rankwise::simulation
