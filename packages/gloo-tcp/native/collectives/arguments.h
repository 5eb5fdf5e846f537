// A call's record as an algorithm reads it: contiguous bytes, whole or cut into a block per rank.
#pragma once

#include "engine/call.h"
#include "kernels/reduction.h"

namespace rankwise {

/// An algorithm must not use this struct after it first waits. The spans that it returns stay valid
/// for the whole call.
struct Arguments {
  Call& call;
  int ranks;
  const double* factors = nullptr;  ///< By rank, under premulSum.

  /// The only tensor, or the only input.
  Bytes tensor() const { return call.views()[0].bytes(); }
  Bytes output() const { return call.outputs()[0].bytes(); }
  Blocks inputs() const { return {call.inputs(), ranks}; }
  Blocks outputs() const { return {call.outputs(), ranks}; }
  int root() const { return static_cast<int>(call.root); }
  Reduction reduction() const { return {DType{call.dtype}, ReduceOp{call.op}, ranks, factors}; }
};

}  // namespace rankwise
