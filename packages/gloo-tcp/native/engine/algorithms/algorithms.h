// The algorithms, a file each. They work on contiguous bytes, and know nothing of transports.
//
// A task keeps using its arguments after the call returns: whatever it takes by reference or as a
// span must live until it has been awaited.
#pragma once

#include <functional>

#include "engine/group/channel.h"
#include "engine/kernels/reduction.h"
#include "engine/system/bytes.h"
#include "engine/tuning.h"

namespace rankwise {

/// One block per rank.
using Blocks = std::span<const Bytes>;

/// Runs any call: makes its views contiguous, and picks its algorithm.
Task execute(Channel& channel, Call& call);

Task all_reduce(Channel& channel, const Reduction& reduction, Bytes data);
Task reduce(Channel& channel, const Reduction& reduction, Bytes data, int root);
Task reduce_scatter(Channel& channel, const Reduction& reduction, Bytes output, Blocks inputs);
Task broadcast(Channel& channel, Bytes data, int root);
Task all_gather(Channel& channel, Blocks outputs, ConstBytes input);
Task gather(Channel& channel, Blocks outputs, ConstBytes input, int root);
Task scatter(Channel& channel, Bytes output, Blocks inputs, int root);
Task all_to_all(Channel& channel, Blocks outputs, Blocks inputs);
/// Connects to the ranks that small calls and the news of a failure travel by.
Task connect(Channel& channel);

/// Does nothing if the two are the same memory.
Task copy(Channel& channel, Bytes to, ConstBytes from);

/// Gives the task of one segment. Its messages use steps from `step` on, fewer than
/// `kStepsPerSegment`.
using StartSegment = std::function<Task(size_t first, size_t length, uint32_t step)>;
inline constexpr uint32_t kStepsPerSegment = 64;

/// Cuts `bytes` into segments, at least one, and keeps a window of them in flight.
Task pipeline(Channel& channel, size_t bytes, size_t per_segment, StartSegment start);

}  // namespace rankwise
