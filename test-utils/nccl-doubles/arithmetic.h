// NCCL's arithmetic, faults included: half types round at every step, min and max drop a NaN, and a
// float avg multiplies each input by 1/n.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "driver.h"

namespace doubles {

struct Reduction {
  enum Op { kSum, kProduct, kMax, kMin, kAvg, kPremulSum } op;
  // The bits of premulSum's factor.
  uint64_t factor = 0;
};

struct Bfloat16 {
  uint16_t bits;

  Bfloat16(float value) {
    const auto wide = std::bit_cast<uint32_t>(value);
    bits = std::isnan(value) ? 0x7fff : (wide + 0x7fff + (wide >> 16 & 1)) >> 16;
  }
  operator float() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
};

// Calls `visit` with a null pointer of the element's type.
template <typename Visit>
void withType(ncclDataType_t type, Visit visit) {
  const auto pick = [&]<typename... T>(T*... pointers) {
    int index = 0;
    if (!((index++ == type && (visit(pointers), true)) || ...)) violation("that is no data type");
  };
  pick((int8_t*){}, (uint8_t*){}, (int32_t*){}, (uint32_t*){}, (int64_t*){}, (uint64_t*){},
       (_Float16*){}, (float*){}, (double*){}, (Bfloat16*){});
}

inline size_t widthOf(ncclDataType_t type) {
  size_t width;
  withType(type, [&]<typename T>(T*) { width = sizeof(T); });
  return width;
}

template <typename T>
using Accumulator = std::conditional_t<sizeof(T) == 8, double, float>;

// What each rank does to its input first.
inline void premultiply(std::span<char> bytes, ncclDataType_t type, Reduction how, int size) {
  if (how.op < Reduction::kAvg) return;
  withType(type, [&]<typename T>(T*) {
    using Wide = Accumulator<T>;
    if (std::is_integral_v<T>) violation("the double has no avg or premulSum of integers");
    T factor = T(Wide{1} / size);
    if (how.op == Reduction::kPremulSum)
      std::memcpy(static_cast<void*>(&factor), &how.factor, sizeof(T));
    for (T& value : std::span(reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T))) {
      value = T(Wide(value) * Wide(factor));
    }
  });
}

inline void accumulate(std::span<char> into, const char* from, ncclDataType_t type,
                       Reduction::Op op) {
  withType(type, [&]<typename T>(T*) {
    const T* next = reinterpret_cast<const T*>(from);
    for (T& a : std::span(reinterpret_cast<T*>(into.data()), into.size() / sizeof(T))) {
      const T b = *next++;
      if constexpr (std::is_integral_v<T>) {
        if (op == Reduction::kMax || op == Reduction::kMin) {
          a = (op == Reduction::kMax) == (b > a) ? b : a;
        } else {
          a = op == Reduction::kProduct ? uint64_t(a) * uint64_t(b) : uint64_t(a) + uint64_t(b);
        }
      } else {
        const Accumulator<T> x = a, y = b;
        if (op == Reduction::kMax || op == Reduction::kMin) {
          a = T(op == Reduction::kMax ? std::fmax(x, y) : std::fmin(x, y));
        } else {
          a = T(op == Reduction::kProduct ? x * y : x + y);
        }
      }
    }
  });
}

}  // namespace doubles
