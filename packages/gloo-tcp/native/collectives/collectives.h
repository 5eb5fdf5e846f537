// The algorithms, a file each. They work on contiguous bytes, and know nothing of transports.
//
// A task keeps using its arguments after the call returns: whatever it takes by reference or as a
// span must live until it has been awaited.
#pragma once

#include <functional>

#include "collectives/arguments.h"
#include "engine/tuning.h"
#include "group/context.h"
#include "system/bytes.h"

namespace rankwise {

/// Runs any call: makes its views contiguous, and picks its algorithm.
Task execute(Context& context, Call& call);

/// An algorithm is done once both its task and the context's last batch are. Each is hidden, so
/// that the linker refuses a row that has no algorithm.
#define RANKWISE_METHOD(constant, enumerator, name, algorithm, ...) \
  [[gnu::visibility("hidden")]] Task algorithm(Context& context, const Arguments& arguments);
#include "ops.def"

/// Runs in place of the algorithm when a data plane moves the data.
Task compare_calls(Context& context, const Arguments& arguments);

// The parts that algorithms share.

Task all_reduce(Context& context, Reduction reduction, Bytes data);
/// It may leave transfers in the context's last batch.
Task all_gather(Context& context, Blocks outputs, ConstBytes input);

/// Does nothing if the two are the same memory.
Task copy(Context& context, Bytes to, ConstBytes from);

/// Gives the task of one segment. Its messages use steps from `step` on, fewer than
/// `kStepsPerSegment`.
using StartSegment = std::function<Task(size_t first, size_t length, uint32_t step)>;
inline constexpr uint32_t kStepsPerSegment = 64;

Task overlap_segments(Context& context, size_t bytes, size_t per_segment, StartSegment start);

/// Cuts `bytes` into segments, at least one, and keeps a window of them in flight.
Task pipeline(Context& context, size_t bytes, size_t per_segment, const auto& start) {
  return bytes <= per_segment ? start(0, bytes, 0)
                              : overlap_segments(context, bytes, per_segment, start);
}

/// Visits the other ranks from `rank` on, so that the ranks do not all start on the same one.
inline void for_each_after(int rank, int size, auto visit) {
  for (int other = rank + 1; other < size; other++) visit(other);
  for (int other = 0; other < rank; other++) visit(other);
}

/// The last step of a direct algorithm: a message from each other rank, into `block_of(rank)`.
inline void receive_from_all(Context& context, auto block_of) {
  for_each_after(context.rank(), context.size(), [&](int from) {
    const Bytes block = block_of(from);
    context.expect(from);
    context.last_batch().receive(from, block);
  });
}

}  // namespace rankwise
