// Whether to pull a large message from its sender's memory or have it streamed through the ring.
// Streaming puts two cores to work, but needs the sender to be running. Pulling copies once, and is
// quickest on data that the receiver's cache still holds. So both are timed.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "engine/tuning.h"
#include "system/clock.h"

namespace rankwise {

enum class Route : uint8_t { kPull, kStream };

class RouteChooser {
 public:
  Route choose(size_t size) { return class_of(size).route; }

  void record(size_t size, Route route, Duration took) {
    SizeClass& known = class_of(size);
    if (route != known.route) return;
    const double sample =
        weight(size, route) * static_cast<double>(took.count()) / static_cast<double>(size + 1);
    const double before = std::exchange(known.last_sample, sample);
    if (--known.run_left == 0) end_run(known, std::min(before, sample));
  }

 private:
  /// Costs are times per byte.
  struct SizeClass {
    Route route = Route::kPull;
    bool is_trial = false;
    unsigned run_left = tuning::kRouteTrialLength, runs = 0;
    double last_sample = 0, last_run_cost = 0;
  };

  SizeClass& class_of(size_t size) { return classes_[std::bit_width(size)]; }

  static double weight(size_t size, Route route) {
    return route == Route::kPull && size >= tuning::kPastCacheBytes ? tuning::kPullPenalty : 1;
  }

  /// A long run on the quicker route is followed by a trial of the other.
  static void end_run(SizeClass& known, double cost) {
    const bool stays = known.is_trial && cost < known.last_run_cost;
    if (!stays) known.route = known.route == Route::kPull ? Route::kStream : Route::kPull;
    known.run_left = known.is_trial ? run_length(known, cost) : tuning::kRouteTrialLength;
    known.is_trial = !known.is_trial;
    known.last_run_cost = cost;
  }

  static unsigned run_length(SizeClass& known, double cost) {
    const auto [low, high] = std::minmax(cost, known.last_run_cost);
    const double slowdown = std::min(tuning::kMaxRouteSlowdown, high / low - 1);
    return tuning::route_run_length(slowdown, ++known.runs);
  }

  std::array<SizeClass, 65> classes_;
};

}  // namespace rankwise
