// Folds several ranks' elements into one result, always in the order given.
#pragma once

#include <span>
#include <vector>

#include "engine/kernels/kernels.h"

namespace rankwise {

/// Between the levels of an algorithm, partial results stay in the accumulator's type, so that a
/// half is rounded only once and an integer mean stays exact.
enum class Form : bool { kStored, kPartial };

struct Operand {
  const std::byte* data;
  int rank;  ///< Whose premulSum factor applies to stored elements.
};

class Reduction {
 public:
  Reduction(DType dtype, ReduceOp op, int ranks)
      : kernels_(kernels_for(dtype, op)),
        stored_width_(width_of(dtype)),
        divisor_(op == ReduceOp::kAvg ? ranks : 1) {}

  /// By rank. Empty unless the op is premulSum.
  std::vector<double> factors;

  size_t width(Form form) const {
    return form == Form::kStored ? stored_width_ : kernels_.accumulator_width;
  }

  /// `out` may be one of the operands, if the two forms are equally wide.
  void fold(std::span<const Operand> operands, Form from, std::byte* out, Form to,
            size_t count) const;

 private:
  const Kernels& kernels_;
  size_t stored_width_;
  int divisor_;
};

}  // namespace rankwise
