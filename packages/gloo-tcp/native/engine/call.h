// The call record of rankwise.h as the engine reads it, and the envelope of a call's messages.
#pragma once

#include <span>

#include "engine/ops.h"

namespace rankwise {

using Bytes = std::span<std::byte>;
using ConstBytes = std::span<const std::byte>;
using GroupId = uint64_t;
using Axis = rankwise_axis;

inline constexpr int kAnyRank = RANKWISE_ANY_RANK;
inline constexpr uint32_t kAnyTag = RANKWISE_ANY_TAG;

/// Which call a message belongs to, and what its sender believes that call to be.
struct Envelope {
  uint64_t sequence = 0;  ///< A collective's number in its group, from 1. Otherwise 0.
  uint64_t count = 0;     ///< Elements, where all ranks must give the same number.
  uint32_t digest = 0;    ///< Of lengths that all ranks must give alike, or the indices' dtype.
  uint32_t root = 0;
  uint32_t tag = 0;  ///< The user's, or a step of a collective's algorithm.
  Method method = Method::kBarrier;
  DType dtype = DType::kUint8;
  ReduceOp op = ReduceOp::kSum;
  uint8_t on_device = 0;

  bool is_valid() const {
    return is_in(kMethods, method) && is_in(kDTypes, dtype) && is_in(kOps, op);
  }
};

/// Objects and tensors each have their own tags.
inline bool is_object(const Envelope& envelope) { return has(envelope.method, kObjects); }

/// A view finds its layout by its own place in the record, so a copy has none.
struct View : rankwise_view {
  size_t width() const { return kDTypes[dtype].width; }
  size_t size() const { return count * width(); }
  std::byte* first() const { return static_cast<std::byte*>(data); }
  /// For a view that is contiguous, or has been staged.
  Bytes bytes() const { return {first(), size()}; }

  std::span<const Axis> axes() const {
    return {reinterpret_cast<const Axis*>(reinterpret_cast<const std::byte*>(this) + layout),
            axis_count};
  }
  const uint64_t* splits() const {
    return reinterpret_cast<const uint64_t*>(axes().data() + axis_count);
  }
};

struct Call : rankwise_call {
  std::span<View> views() { return {reinterpret_cast<View*>(this + 1), view_count}; }
  std::span<View> inputs() { return views().first(input_count); }
  std::span<View> outputs() { return views().subspan(input_count); }

  size_t bytes() {
    size_t total = 0;
    for (const View& view : views()) total += view.size();
    return total;
  }
};

/// One block per rank: a view each, or one view cut by its splits, or without them equally.
class Blocks {
 public:
  Blocks(std::span<const View> views, int ranks)
      : views_(views), equal_count_(views.size() == 1 ? views[0].count / ranks : 0) {}

  uint64_t count(int rank) const {
    if (views_.size() > 1) return views_[rank].count;
    return views_[0].is_split ? start(rank + 1) - start(rank) : equal_count_;
  }

  Bytes operator[](int rank) const {
    if (views_.size() > 1) return views_[rank].bytes();
    const size_t width = views_[0].width();
    return {views_[0].first() + start(rank) * width, count(rank) * width};
  }

 private:
  uint64_t start(int rank) const {
    return views_[0].is_split ? views_[0].splits()[rank] : rank * equal_count_;
  }

  std::span<const View> views_;
  uint64_t equal_count_;
};

#define RANKWISE_FIELD(type, member, offset) static_assert(offsetof(type, member) == offset);
#define RANKWISE_STRUCT(type, bytes) static_assert(sizeof(type) == bytes);
#include "ops.def"

}  // namespace rankwise
