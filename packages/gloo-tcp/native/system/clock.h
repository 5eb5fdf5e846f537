// The engine's one clock.
#pragma once

#include <chrono>

namespace rankwise {

using Time = std::chrono::steady_clock::time_point;
using Duration = Time::duration;

struct Clock {
  static Time now();  ///< In scheduler.cc.
};

inline constexpr Time kNever = Time::max();

/// At most a decade, so that adding it to a time cannot overflow.
inline Duration from_milliseconds(double milliseconds) {
  const std::chrono::duration<double, std::milli> given(milliseconds), most(std::chrono::years(10));
  return std::chrono::duration_cast<Duration>(given < most ? given : most);
}

}  // namespace rankwise
