// The core on which a rank last waited. The scheduler tends to wake a process on its waker's core,
// and two ranks that spin for each other on one core are very slow until one of them is moved.
#pragma once

#include <atomic>

#include "engine/tuning.h"
#include "system/clock.h"

namespace rankwise {

/// In shared memory, and all zeros at first.
class LastCore {
 public:
  void record(int core, Time now) {
    core_.store(core, std::memory_order_relaxed);
    when_.store(now.time_since_epoch().count(), std::memory_order_relaxed);
  }

  bool was_just_on(int core, Time now) const {
    const Time when(Duration(when_.load(std::memory_order_relaxed)));
    return core_.load(std::memory_order_relaxed) == core &&
           std::chrono::abs(now - when) < tuning::kSameCoreWindow;
  }

 private:
  std::atomic<int> core_;
  std::atomic<Duration::rep> when_;
};

}  // namespace rankwise
