// Whether to pull a large message from its sender's memory or have it streamed through the ring.
// Streaming puts two cores to work and is up to twice as quick, but not on every CPU, and never
// from a sender that is not running. So both are timed.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "engine/system/clock.h"

namespace rankwise {

enum class Route : uint8_t { kPull, kStream };

class RouteChooser {
 public:
  Route choose(size_t size) {
    SizeClass& known = class_of(size);
    const auto [pull, stream] = known.cost;
    const bool probe = ++known.since_probe > probe_interval(known);
    if (probe) {
      known.since_probe = 0;
      known.probes++;
    }
    return (pull * kPullMustWinBy <= stream) != probe ? Route::kPull : Route::kStream;
  }

  void record(size_t size, Route route, Duration took) {
    double& cost = class_of(size).cost[static_cast<size_t>(route)];
    const double sample = static_cast<double>(took.count()) / static_cast<double>(size + 1);
    // One interrupted transfer must not condemn its route.
    cost = cost == 0 ? sample : std::min(sample, cost * kMostGrowth);
  }

 private:
  static constexpr double kMostGrowth = 1.5;
  /// A stream's time also includes whatever else its two ends were doing.
  static constexpr double kPullMustWinBy = 1.25;

  struct SizeClass {
    std::array<double, 2> cost{};  ///< Time per byte by route, and 0 until it has been tried.
    double since_probe = 0, probes = 0;
  };

  SizeClass& class_of(size_t size) { return classes_[std::bit_width(size) / 2]; }

  /// Tries of the slower route take 2% of the time. At first they come sooner, because the first
  /// timings include the faults of fresh pages.
  static double probe_interval(const SizeClass& known) {
    const auto [low, high] = std::ranges::minmax(known.cost);
    const double handicap = high < 8 * low ? high / low - 1 : 7;
    return std::min(16 + 48 * handicap, 16 * (known.probes + 1));
  }

  std::array<SizeClass, 33> classes_;
};

}  // namespace rankwise
