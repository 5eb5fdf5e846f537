// Elements as bit patterns, for code that serves every dtype and does no arithmetic.
#pragma once

#include "engine/ops.h"

namespace rankwise {

/// Calls `visit` with a zero of the unsigned type that is as wide as the dtype.
inline void with_bits_of(DType dtype, auto visit) {
  const size_t width = width_of(dtype);
  if (width == 1) return visit(uint8_t{});
  if (width == 2) return visit(uint16_t{});
  width == 4 ? visit(uint32_t{}) : visit(uint64_t{});
}

constexpr uint64_t top_bit(DType dtype) { return uint64_t{1} << (8 * width_of(dtype) - 1); }

/// 0 unless the dtype is a float.
constexpr uint64_t infinity_bits(DType dtype) {
  switch (dtype) {
    case DType::kFloat64:
      return 0x7ff0'0000'0000'0000;
    case DType::kFloat32:
      return 0x7f80'0000;
    case DType::kFloat16:
      return 0x7c00;
    case DType::kBfloat16:
      return 0x7f80;
    default:
      return 0;
  }
}

/// The element that the op combines with any other to give that other. `avg` has none, and gets 0.
constexpr uint64_t identity_bits(DType dtype, ReduceOp op) {
  using enum DType;
  const uint64_t infinity = infinity_bits(dtype), top = top_bit(dtype);
  const uint64_t all_ones = dtype == kBool ? 1 : top | (top - 1);
  const bool is_signed = dtype == kInt8 || dtype == kInt16 || dtype == kInt32 || dtype == kInt64;
  switch (op) {
    case ReduceOp::kProduct:
      // The exponent of 1.0 is infinity's without its highest bit.
      return infinity ? infinity & infinity >> 1 : 1;
    case ReduceOp::kMin:
      return infinity ? infinity : is_signed ? top - 1 : all_ones;
    case ReduceOp::kMax:
      return infinity ? top | infinity : is_signed ? top : 0;
    case ReduceOp::kAnd:
      return all_ones;
    default:
      return 0;
  }
}

}  // namespace rankwise
