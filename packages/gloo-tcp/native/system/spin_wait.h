// How a thread waits for something that is about to happen: it spins, yields, and then sleeps.
#pragma once

#include <algorithm>
#include <atomic>

#include "engine/tuning.h"
#include "system/platform.h"
#include "system/scheduler.h"

namespace rankwise {

/// Yields only while that is cheap. Another rank that waits gives the core straight back, but a
/// busy process keeps it for a whole time slice, where a sleeper would have been woken at once.
class Yielder {
 public:
  /// A yield may take longer before it counts as slow, the more ranks share a core.
  explicit Yielder(int ranks_per_core) : slow_(ranks_per_core * Duration(tuning::kSlowYield)) {}

  /// False if the thread should sleep instead. Only the holder of the engine's lock may call it.
  bool yield() {
    const Time before = Clock::now();
    if (is_crowded(before)) return false;
    scheduler::yield();
    const Time after = Clock::now();
    // A moving average, which it takes several slow yields among few quick ones to raise.
    mean_ += (std::min(after - before, 2 * slow_) - mean_) / 8;
    if (mean_ > slow_ && after - before > slow_) {
      const Duration pause = std::min<Duration>(32 * (after - before), tuning::kLongestYieldPause);
      crowded_until_.store(after + pause, std::memory_order_relaxed);
    }
    return true;
  }

  bool is_crowded(Time now) const { return now < crowded_until_.load(std::memory_order_relaxed); }

 private:
  const Duration slow_;
  Duration mean_{};
  std::atomic<Time> crowded_until_{};
};

class SpinWait {
 public:
  /// Spins for `spin`, and then yields until `limit`.
  SpinWait(Yielder& yielder, Duration spin, Duration limit)
      : yielder_(yielder), spin_(spin), limit_(limit) {}

  /// Starts afresh, because something has happened.
  void reset() {
    since_ = kNever;
    rounds_ = 0;
    yielding_ = false;
  }

  /// Waits for a moment. False once it is time to sleep.
  bool wait() {
    if (limit_ == Duration::zero()) return false;
    if (yielding_ || spin_ == Duration::zero()) {
      has_yielded_ = true;
      if (!yielder_.yield()) return false;
    } else {
      platform::cpu_relax();
      // A reply usually comes before the clock is worth reading.
      if (++rounds_ % kRoundsPerReading != 0) return true;
    }
    const Time now = Clock::now();
    since_ = std::min(since_, now);
    yielding_ = now - since_ >= spin_;
    return now - since_ < limit_;
  }

  bool has_yielded() const { return has_yielded_; }

 private:
  static constexpr unsigned kRoundsPerReading = 32;

  Yielder& yielder_;
  Duration spin_, limit_;
  Time since_ = kNever;
  unsigned rounds_ = 0;
  bool yielding_ = false, has_yielded_ = false;
};

}  // namespace rankwise
