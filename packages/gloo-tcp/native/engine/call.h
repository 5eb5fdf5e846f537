// The call record: what a caller asks of the engine, as one flat run of bytes. It is a `Call`, then
// its views, then their layouts. Arguments are already valid; ranks are relative to the group.
#pragma once

#include <span>

#include "engine/ops.h"

namespace rankwise {

using Bytes = std::span<std::byte>;
using ConstBytes = std::span<const std::byte>;
using GroupId = uint64_t;

inline constexpr int kAnyRank = -1;

/// Which call a message belongs to, and what its sender believes that call to be.
struct Envelope {
  uint64_t sequence = 0;  ///< A collective's number in its group, from 1. Otherwise 0.
  uint64_t count = 0;     ///< Elements, where all ranks must give the same number.
  uint32_t digest = 0;    ///< Of a list of lengths that all ranks must give alike.
  uint32_t root = 0;
  uint32_t tag = 0;  ///< The user's, or a step of a collective's algorithm.
  Method method = Method::kBarrier;
  DType dtype = DType::kUint8;
  ReduceOp op = ReduceOp::kSum;
  uint8_t unused = 0;

  bool is_valid() const {
    return is_in(kMethods, method) && is_in(kDTypes, dtype) && is_in(kOps, op);
  }
};

struct Axis {
  uint64_t length;
  int64_t stride;  ///< In elements.
};

/// A tensor of a call. It finds its layout by its own place in the record, so a copy has none.
struct View {
  enum Access : uint8_t { kRead = 1, kWritten = 2 };

  std::byte* data = nullptr;  ///< The first element.
  uint64_t count = 0;
  int32_t peer = 0;  ///< Of a send or receive. `kAnyRank` is replaced by the sender.
  uint32_t tag = 0;
  uint32_t layout = 0;  ///< The bytes from this view to its axes, which its splits follow.
  DType dtype = DType::kUint8;
  uint8_t access = kRead;
  uint8_t axis_count = 0;
  bool is_split = false;

  size_t size() const { return count * width_of(dtype); }
  /// For a view that is contiguous, or has been staged.
  Bytes bytes() const { return {data, size()}; }

  /// Outermost first. Empty if the elements are contiguous.
  std::span<const Axis> axes() const {
    return {reinterpret_cast<const Axis*>(reinterpret_cast<const std::byte*>(this) + layout),
            axis_count};
  }
  /// If `is_split`: the element at which each rank's block starts, and then the count.
  const uint64_t* splits() const {
    return reinterpret_cast<const uint64_t*>(axes().data() + axis_count);
  }
};

struct Call {
  Envelope envelope;  ///< The engine fills in its count, digest and tag.
  GroupId group = 0;
  double timeout_ms = 0;
  double factor = 1;  ///< This rank's, under premulSum.
  uint32_t size =
      sizeof(Call);  ///< Of the whole record, for an owner that has no other way to tell.
  uint32_t view_count = 0;
  uint32_t input_count = 0;  ///< A collective's inputs come first, and then its outputs.
  uint16_t label = 0;        ///< The owner's number for it. The engine reads `Operation::label`.
  bool blocking = false;     ///< The caller has nothing else to do, and keeps at it for longer.

  std::span<View> views() { return {reinterpret_cast<View*>(this + 1), view_count}; }
  std::span<View> inputs() { return views().first(input_count); }
  std::span<View> outputs() { return views().subspan(input_count); }

  size_t bytes() {
    size_t total = 0;
    for (const View& view : views()) total += view.size();
    return total;
  }
};

#define RANKWISE_FIELD(type, member, offset) static_assert(offsetof(type, member) == offset);
#define RANKWISE_STRUCT(type, bytes) static_assert(sizeof(type) == bytes);
#include "ops.def"

}  // namespace rankwise
