// The engine's one clock.
#pragma once

#include <chrono>

namespace rankwise {

using Clock = std::chrono::steady_clock;
using Time = Clock::time_point;
using Duration = Clock::duration;

inline constexpr Time kNever = Time::max();

/// At most a year, so that adding it to a time cannot overflow.
inline Duration from_milliseconds(double milliseconds) {
  const std::chrono::duration<double, std::milli> given(milliseconds), year(std::chrono::years(1));
  return std::chrono::duration_cast<Duration>(given < year ? given : year);
}

}  // namespace rankwise
