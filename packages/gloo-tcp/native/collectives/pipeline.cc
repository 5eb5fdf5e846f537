// Overlaps the segments of a long message, so that memory stays bounded and links stay busy.
#include <array>

#include "collectives/collectives.h"

namespace rankwise {

Task overlap_segments(Context& context, size_t bytes, size_t per_segment, StartSegment start) {
  const size_t window =
      context.topology().spans_hosts() ? tuning::kNetworkWindow : tuning::kLocalWindow;
  std::array<Task, tuning::kNetworkWindow> slots;
  for (size_t segment = 0, first = 0; first < bytes; segment++, first += per_segment) {
    const auto slot = static_cast<uint32_t>(segment % window);
    co_await slots[slot];
    // If no segment ever has to wait, only this pause lets the engine send heartbeats.
    if (segment >= window) co_await context.pause();
    slots[slot] = start(first, std::min(per_segment, bytes - first), slot * kStepsPerSegment);
  }
  for (Task& slot : slots) co_await slot;
}

}  // namespace rankwise
