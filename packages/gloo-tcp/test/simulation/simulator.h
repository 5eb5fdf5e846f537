// Simulated time, and processes whose threads take turns on one real thread.
//
// A thread runs until it blocks, and the clock then jumps to the next thing that is due. Every
// delay is drawn from the seed, so a seed always gives the same run.
#pragma once

#include <csetjmp>
#include <deque>
#include <functional>
#include <memory>
#include <random>
#include <vector>

#include "system/clock.h"

namespace rankwise::simulation {

using namespace std::chrono_literals;
using Condition = std::function<bool()>;

inline constexpr Time kStart = Time() + 24h;

struct Process;

struct Fiber {
  Process& process;
  std::function<void()> body;
  const void* owner = nullptr;  ///< The `scheduler::Thread` that it stands for, if any.
  std::unique_ptr<std::byte[]> stack;
  std::jmp_buf context;
  const Condition* awaited = nullptr;
  uint64_t turn = 0;    ///< A wake-up that was meant for an earlier turn is ignored.
  bool is_due = false;  ///< It would have run by now, had its process not been frozen.
  bool has_ended = false;
};

struct Process {
  int host = 0;
  int id = 0;  ///< For the trace.
  /// Ahead of the simulator's clock by the time that its turn has taken, as if on its own core.
  Time clock{};
  std::vector<Fiber*> fibers;  ///< Those that have not ended.
  bool is_frozen = false;
  /// If above 0, it freezes just after so many more readings of the clock.
  int readings_to_freeze = 0;
};

class Simulator {
 public:
  /// There is one at a time, since the engine finds its clock through no argument.
  static inline Simulator* instance = nullptr;

  explicit Simulator(uint64_t seed) : random_(seed) { instance = this; }
  ~Simulator() { instance = nullptr; }

  Time now() const { return process_ ? process_->clock : now_; }
  uint64_t below(uint64_t end) { return random_() % end; }
  Duration up_to(Duration most) { return Duration(below(most.count() + 1)); }
  bool chance(double probability) { return below(1 << 30) < probability * (1 << 30); }
  /// Of the times of all turns so far. Two runs that differ at all differ in this.
  uint64_t digest() const { return digest_; }

  /// Prints a line with the time, if the variable TRACE is set.
  [[gnu::format(printf, 2, 3)]] void trace(const char* format, ...) const;
  const bool is_tracing = std::getenv("TRACE") != nullptr;

  void at(Time time, std::function<void()> action);
  void spawn(Process& process, std::function<void()> body, const void* owner = nullptr);
  /// Wakes those of its threads whose conditions now hold.
  void notify(Process& process);
  void thaw(Process& process);

  // For a scenario, which runs outside all processes.

  /// Whether the condition came to hold within the limit.
  bool run_until(const Condition& holds, Duration limit);
  void run_for(Duration duration);
  /// Makes the real thread one of that process's, until it enters another or none. JavaScript
  /// needs this, as it cannot run on a fiber. While it waits, the simulation runs beneath it.
  void enter(Process* process);

  // For a simulated thread.

  Process& process() const { return *process_; }
  /// The `scheduler::Thread` that is running, if any.
  const void* thread() const { return running_ ? running_->owner : nullptr; }
  Time read_clock();
  /// The condition is tried after each turn of this process, and at each `notify`.
  bool wait(const Condition& holds, Time deadline = kNever);

 private:
  struct Appointment {
    auto operator<=>(const Appointment&) const = default;

    Time time;
    uint64_t number;  ///< Those for one time are kept in order.
    uint32_t action;
  };

  void wake(Fiber& fiber, Time time);
  void resume(Fiber& fiber);
  [[noreturn]] void start(Fiber& fiber);
  void suspend();

  std::mt19937_64 random_;
  Time now_ = kStart;
  uint64_t digest_ = 0, appointments_ = 0;
  std::vector<Appointment> agenda_;  ///< A heap.
  std::vector<std::function<void()>> actions_;
  std::vector<uint32_t> free_actions_;
  std::deque<Fiber> fibers_;
  std::jmp_buf context_;
  Fiber* running_ = nullptr;
  Process* process_ = nullptr;
};

inline Simulator& simulator() { return *Simulator::instance; }

}  // namespace rankwise::simulation
