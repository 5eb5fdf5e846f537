// The algorithms, a file each. They work on contiguous bytes, and know nothing of transports.
//
// A task keeps using its arguments after the call returns: whatever it takes by reference or as a
// span must live until it has been awaited.
#pragma once

#include <functional>

#include "engine/algorithms/arguments.h"
#include "engine/group/channel.h"
#include "engine/system/bytes.h"
#include "engine/tuning.h"

namespace rankwise {

/// Runs any call: makes its views contiguous, and picks its algorithm.
Task execute(Channel& channel, Call& call);

/// Each is done once both its task and the channel's last batch are.
#define RANKWISE_METHOD(enumerator, name, algorithm, traits) \
  Task algorithm(Channel& channel, const Arguments& arguments);
#include "ops.def"

// The parts that algorithms share.

Task all_reduce(Channel& channel, Reduction reduction, Bytes data);
/// It may leave transfers in the channel's last batch.
Task all_gather(Channel& channel, Blocks outputs, ConstBytes input);

/// Does nothing if the two are the same memory.
Task copy(Channel& channel, Bytes to, ConstBytes from);

/// Gives the task of one segment. Its messages use steps from `step` on, fewer than
/// `kStepsPerSegment`.
using StartSegment = std::function<Task(size_t first, size_t length, uint32_t step)>;
inline constexpr uint32_t kStepsPerSegment = 64;

Task overlap_segments(Channel& channel, size_t bytes, size_t per_segment, StartSegment start);

/// Cuts `bytes` into segments, at least one, and keeps a window of them in flight.
Task pipeline(Channel& channel, size_t bytes, size_t per_segment, const auto& start) {
  return bytes <= per_segment ? start(0, bytes, 0)
                              : overlap_segments(channel, bytes, per_segment, start);
}

/// Visits the other ranks from `rank` on, so that the ranks do not all start on the same one.
inline void for_each_after(int rank, int size, auto visit) {
  for (int other = rank + 1; other < size; other++) visit(other);
  for (int other = 0; other < rank; other++) visit(other);
}

/// The last step of a direct algorithm: a message from each other rank, into `block_of(rank)`.
inline void receive_from_all(Channel& channel, auto block_of) {
  for_each_after(channel.rank(), channel.size(), [&](int from) {
    const Bytes block = block_of(from);
    channel.expect(from);
    channel.last_batch().receive(from, block);
  });
}

}  // namespace rankwise
