#include "kernels/reduction.h"

#include <algorithm>
#include <cstring>

namespace rankwise {

void Reduction::reduce_in_blocks(std::span<const Operand> operands, Form from, std::byte* out,
                                 Form to, size_t count) const {
  const auto widen = from == Form::kStored ? kernels_.widen : nullptr;
  const auto narrow = to == Form::kStored ? kernels_.narrow : nullptr;

  // Block by block, so that the accumulator never leaves the first-level cache.
  constexpr size_t kBlockBytes = 4096;
  alignas(64) std::byte accumulator[kBlockBytes];
  alignas(64) std::byte widened[kBlockBytes];
  const size_t block = kBlockBytes / kernels_.accumulator_width;
  for (size_t start = 0; start < count; start += block) {
    const size_t length = std::min(block, count - start);
    const auto load = [&](const Operand& operand, std::byte* room) -> const std::byte* {
      const std::byte* elements = operand.data + start * width(from);
      if (!widen) return elements;
      widen(room, elements, length, factors_ ? factors_[operand.rank] : 1);
      return room;
    };
    std::byte* const result = out + start * width(to);
    const std::byte* so_far = load(operands[0], accumulator);
    for (size_t i = 1; i < operands.size(); i++) {
      std::byte* const into = i + 1 == operands.size() && !narrow ? result : accumulator;
      kernels_.combine(into, so_far, load(operands[i], widened), length);
      so_far = into;
    }
    if (narrow) {
      narrow(result, so_far, length, divisor_);
    } else if (so_far != result) {
      std::memcpy(result, so_far, length * width(to));
    }
  }
}

}  // namespace rankwise
