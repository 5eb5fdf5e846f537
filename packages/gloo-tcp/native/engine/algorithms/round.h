// The small calls whose whole algorithm is one round of equal messages, described as plain data so
// that they can run without it. The messages, and their order, are those of the algorithm itself.
#pragma once

#include <optional>

#include "engine/call.h"
#include "engine/tuning.h"

namespace rankwise {

/// A block of a tensor for each of some ranks. With no stride, they all have the same one.
struct RoundSide {
  int first = 0, end = 0;  ///< The ranks.
  std::byte* data = nullptr;
  size_t stride = 0;

  bool includes(int rank) const { return first <= rank && rank < end; }
  std::byte* block(int rank) const { return data + static_cast<size_t>(rank) * stride; }
};

/// This rank's own block, if both sides include it, goes from one to the other unsent.
struct Round {
  size_t block_bytes = 0;
  RoundSide to{}, from{};
  bool folds = false;  ///< What comes is reduced, in the order of the ranks, into one block.
};

inline std::optional<Round> transfer_as_round(const Parcel& parcel, int rank) {
  if (parcel.peer == kAnyRank || parcel.peer == rank || !parcel.view.axes.empty()) return {};
  Round round{parcel.view.bytes()};
  (parcel.sending ? round.to : round.from) = {parcel.peer, parcel.peer + 1, parcel.view.data};
  return round;
}

/// For a group that is one team.
inline std::optional<Round> collective_as_round(const Call& call, int rank, int size) {
  static const View kNothing;
  const View& input = call.inputs.empty() ? kNothing : call.inputs[0];
  const View& output = call.outputs.empty() ? kNothing : call.outputs[0];
  if (!input.axes.empty() || !output.axes.empty() || call.op == ReduceOp::kPremulSum) return {};
  const auto everyone = [size](const View& view, size_t stride = 0) {
    return RoundSide{0, size, view.data, stride};
  };
  const size_t in = input.bytes(), out = output.bytes();
  switch (call.method) {
    case Method::kBarrier:
    case Method::kAllReduce:
      if (in * (size - 1) > tuning::kExchangeBytes) return {};
      return Round{in, everyone(input), everyone(input), true};
    case Method::kBroadcast:
      if (rank == call.root) return Round{in, everyone(input)};
      return Round{out, {}, {call.root, call.root + 1, output.data}};
    case Method::kAllGatherSingle:
      return Round{in, everyone(input), everyone(output, in)};
    case Method::kReduceScatterSingle:
      return Round{out, everyone(input, out), everyone(output), true};
    case Method::kAllToAllSingle: {
      if (!call.input_splits.empty() || !call.output_splits.empty()) return {};
      const size_t block = in / size;
      return Round{block, everyone(input, block), everyone(output, block)};
    }
    default:
      return {};
  }
}

}  // namespace rankwise
