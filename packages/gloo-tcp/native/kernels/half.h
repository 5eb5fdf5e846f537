// The two 16-bit floats. Conversions are branch-free, so that they vectorise, and use no special
// instructions, so that every CPU gives the same bits.
#pragma once

#include <bit>
#include <cstdint>

namespace rankwise {

struct Bfloat16 {
  [[gnu::always_inline]] static float widen(uint16_t bits) {
    return std::bit_cast<float>(uint32_t{bits} << 16);
  }

  [[gnu::always_inline]] static uint16_t round(float value) {
    const auto bits = std::bit_cast<uint32_t>(value);
    const uint32_t nearest_even = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    return static_cast<uint16_t>(value != value ? 0x7fc0 : nearest_even);
  }
};

struct Float16 {
  [[gnu::always_inline]] static float widen(uint16_t bits) {
    const uint32_t magnitude = (bits & 0x7fffu) << 13;
    const uint32_t normal = magnitude + (magnitude >= 0x1fu << 23 ? 224u << 23 : 112u << 23);
    const auto subnormal =
        std::bit_cast<uint32_t>(static_cast<float>(static_cast<int32_t>(bits & 0x3ffu)) * 0x1p-24f);
    return std::bit_cast<float>((magnitude < 1u << 23 ? subnormal : normal) | (bits & 0x8000u)
                                                                                  << 16);
  }

  [[gnu::always_inline]] static uint16_t round(float value) {
    const auto bits = std::bit_cast<uint32_t>(value);
    const uint32_t magnitude = bits & 0x7fffffff;
    const uint32_t normal = (magnitude - (112u << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    // Next to 0.5 a float's last place is worth 2^-24, so the addition does the rounding.
    const uint32_t subnormal = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5f) -
                               std::bit_cast<uint32_t>(0.5f);
    const uint32_t finite = magnitude < 113u << 23 ? subnormal : normal;
    const uint32_t rounded = (magnitude >= 143u << 23 ? 0x7c00 : finite) | (bits >> 16 & 0x8000);
    return static_cast<uint16_t>(magnitude > 0xffu << 23 ? 0x7e00 : rounded);
  }
};

}  // namespace rankwise
