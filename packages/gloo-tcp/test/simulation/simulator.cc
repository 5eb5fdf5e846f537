#include "simulator.h"

#include <algorithm>
#include <cstdarg>

namespace rankwise::simulation {
namespace {

constexpr size_t kStackBytes = 120 * 1024;
constexpr auto kLongestWakeUp = 50us;
/// Reading the clock takes time, so that no two readings are equal and a spinning thread gets on.
constexpr auto kReading = 4us;

}  // namespace

void Simulator::trace(const char* format, ...) const {
  if (!is_tracing) return;
  std::printf("%11.3f ", (now() - kStart) / 1.0ms);
  va_list arguments;
  va_start(arguments, format);
  std::vprintf(format, arguments);
  va_end(arguments);
  std::puts("");
  std::fflush(stdout);
}

void Simulator::spawn(Process& process, std::function<void()> body, const void* owner) {
  Fiber& fiber = *process.fibers.emplace_back(new Fiber{{}, process, std::move(body), owner});
  fiber.stack = std::make_unique_for_overwrite<std::byte[]>(kStackBytes);
  getcontext(&fiber.context);
  fiber.context.uc_stack = {fiber.stack.get(), 0, kStackBytes};
  fiber.context.uc_link = &context_;
  const auto enter = [] {
    simulator().running().body();
    simulator().running().has_ended = true;
  };
  makecontext(&fiber.context, enter, 0);
  wake(fiber, now());
}

void Simulator::notify(Process& process) {
  for (const auto& fiber : process.fibers) {
    if (!fiber->awaited || !(*fiber->awaited)()) continue;
    fiber->awaited = nullptr;
    wake(*fiber, now());
  }
}

void Simulator::thaw(Process& process) {
  process.is_frozen = false;
  for (const auto& fiber : process.fibers) {
    if (std::exchange(fiber->is_due, false)) wake(*fiber, now());
  }
}

void Simulator::wake(Fiber& fiber, Time time) {
  at(std::max(time, fiber.process.clock) + up_to(kLongestWakeUp),
     [this, weak = fiber.weak_from_this(), turn = fiber.turn] {
       const std::shared_ptr<Fiber> fiber = weak.lock();
       if (!fiber || fiber->turn != turn) return;
       fiber->is_due = fiber->process.is_frozen;
       if (!fiber->is_due) resume(*fiber);
     });
}

void Simulator::resume(Fiber& fiber) {
  digest_ = digest_ * 0x9e3779b97f4a7c15 + now_.time_since_epoch().count();
  fiber.turn++;
  fiber.awaited = nullptr;
  fiber.process.clock = std::max(fiber.process.clock, now_);
  running_ = &fiber;
  swapcontext(&context_, &fiber.context);
  running_ = nullptr;
  if (fiber.has_ended) fiber.process.fibers.remove(fiber.shared_from_this());
  notify(fiber.process);
}

void Simulator::suspend() { swapcontext(&running_->context, &context_); }

bool Simulator::run_until(const Condition& holds, Duration limit) {
  const Time deadline = now_ + limit;
  while (!holds()) {
    if (agenda_.empty() || agenda_.begin()->first > deadline) {
      now_ = std::max(now_, deadline);
      return false;
    }
    const auto next = agenda_.extract(agenda_.begin());
    now_ = std::max(now_, next.key());
    next.mapped()();
  }
  return true;
}

void Simulator::run_for(Duration duration) {
  run_until([] { return false; }, duration);
}

Time Simulator::read_clock() {
  Process& process = running_->process;
  const Time reading = process.clock += kReading;
  if (process.readings_to_freeze > 0 && --process.readings_to_freeze == 0) {
    process.is_frozen = running_->is_due = true;
    suspend();
  }
  return reading;
}

bool Simulator::wait(const Condition& holds, Time deadline) {
  while (!holds()) {
    if (now() >= deadline) return false;
    running_->awaited = &holds;
    if (deadline != kNever) wake(*running_, deadline);
    suspend();
  }
  return true;
}

}  // namespace rankwise::simulation
