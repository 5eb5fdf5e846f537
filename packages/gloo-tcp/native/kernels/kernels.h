// The vectorised loops that reductions are made of, picked at run time for the CPU.
#pragma once

#include <string>
#include <vector>

#include "engine/call.h"

namespace rankwise {

/// Elements are widened to an accumulator's type, combined, and narrowed once at the end. `out` may
/// be the very same memory as an input of the same width.
struct Kernels {
  /// Null where the elements can be combined as they are.
  void (*widen)(std::byte* out, const std::byte* in, size_t count, double factor) = nullptr;
  void (*combine)(std::byte* out, const std::byte* a, const std::byte* b, size_t count) = nullptr;
  /// Null where the accumulator is already the result. Divides by `divisor`, for averages.
  void (*narrow)(std::byte* out, const std::byte* in, size_t count, int divisor) = nullptr;
  size_t accumulator_width = 0;
};

const Kernels& kernels_for(DType dtype, ReduceOp op);

/// The best that the CPU has, or a lesser one that RANKWISE_KERNEL names.
const char* kernel_name();
/// The kernels that this CPU can run, best first.
std::vector<std::string> supported_kernels();

}  // namespace rankwise
