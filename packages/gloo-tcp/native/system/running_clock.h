// The clock of timeouts. It stands still while this process is stopped or starved, since a peer
// could not have been heard in that time.
#pragma once

#include <algorithm>

#include "system/clock.h"

namespace rankwise {

/// Used under the engine's lock.
class RunningClock {
 public:
  Time now() const { return at(Clock::now()); }
  /// For a caller that has just read `Clock`.
  Time at(Time real) const { return std::min(real - stopped_, limit_); }

  /// Lets the clock run for `span` more. Gives how long it has stood still since the last call.
  Duration extend(Duration span) {
    const Time unlimited = Clock::now() - stopped_, time = std::min(unlimited, limit_);
    stopped_ += unlimited - time;
    limit_ = time + span;
    return unlimited - time;
  }

 private:
  Duration stopped_{};
  Time limit_ = kNever;
};

}  // namespace rankwise
