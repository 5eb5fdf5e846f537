// A call's record as an algorithm reads it: contiguous bytes, whole or cut into a block per rank.
#pragma once

#include "engine/call.h"
#include "engine/kernels/reduction.h"

namespace rankwise {

/// One block per rank: a view each, or one view cut by its splits, or without them equally.
class Blocks {
 public:
  Blocks(std::span<const View> views, int ranks)
      : views_(views), equal_size_(views.size() == 1 ? views[0].size() / ranks : 0) {}

  Bytes operator[](int rank) const {
    if (views_.size() > 1) return views_[rank].bytes();
    const View& whole = views_[0];
    if (!whole.is_split) return {whole.data + rank * equal_size_, equal_size_};
    const uint64_t* const starts = whole.splits() + rank;
    const size_t width = width_of(whole.dtype);
    return {whole.data + starts[0] * width, (starts[1] - starts[0]) * width};
  }

 private:
  std::span<const View> views_;
  size_t equal_size_;
};

/// It lives only until the algorithm first waits. What it gives lives as long as the call.
struct Arguments {
  Call& call;
  int ranks;
  const double* factors = nullptr;  ///< By rank, under premulSum.

  /// The only tensor, or the only input.
  Bytes tensor() const { return call.views()[0].bytes(); }
  Bytes output() const { return call.outputs()[0].bytes(); }
  Blocks inputs() const { return {call.inputs(), ranks}; }
  Blocks outputs() const { return {call.outputs(), ranks}; }
  int root() const { return static_cast<int>(call.envelope.root); }
  Reduction reduction() const { return {call.envelope.dtype, call.envelope.op, ranks, factors}; }
};

}  // namespace rankwise
