// Reduces several ranks' elements into one result, always in the order given.
#pragma once

#include <span>

#include "kernels/kernels.h"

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
  /// `factors` is by rank, for premulSum, and must outlive this.
  Reduction(DType dtype, ReduceOp op, int ranks, const double* factors = nullptr)
      : kernels_(kernels_for(dtype, op)),
        factors_(factors),
        stored_width_(static_cast<uint32_t>(width_of(dtype))),
        divisor_(op == ReduceOp::kAvg ? ranks : 1) {}

  size_t width(Form form) const {
    return form == Form::kStored ? stored_width_ : kernels_.accumulator_width;
  }

  /// `out` may be one of the operands, if the two forms are equally wide.
  void reduce(std::span<const Operand> operands, Form from, std::byte* out, Form to,
              size_t count) const {
    if (operands.size() == 2 && !kernels_.widen && !kernels_.narrow)
      return kernels_.combine(out, operands[0].data, operands[1].data, count);
    reduce_in_blocks(operands, from, out, to, count);
  }

 private:
  void reduce_in_blocks(std::span<const Operand> operands, Form from, std::byte* out, Form to,
                        size_t count) const;

  const Kernels& kernels_;
  const double* factors_;
  uint32_t stored_width_;
  int divisor_;
};

}  // namespace rankwise
