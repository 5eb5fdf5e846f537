// What each kernel does to one element, and the loops around that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "kernels/half.h"

// Input and output are either the same memory or apart, so no iteration depends on another.
#ifdef __clang__
#define RANKWISE_INDEPENDENT_ITERATIONS _Pragma("clang loop vectorize(assume_safety)")
#else
#define RANKWISE_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif

namespace rankwise::loops {

/// Which NaN an instruction yields depends on the CPU and on operand order, so all become one.
template <class T>
[[gnu::always_inline]] inline T nan_if(bool condition, T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return condition ? std::numeric_limits<T>::quiet_NaN() : value;
  } else {
    return value;
  }
}

/// Narrow unsigned integers would otherwise be promoted to int, where overflow is undefined.
template <class T>
using Wrapping = std::conditional_t<(sizeof(T) < sizeof(unsigned)), unsigned, T>;

struct Sum {
  template <class T>
  [[gnu::always_inline]] static T of(T a, T b) {
    const auto sum = static_cast<T>(a + b);
    return nan_if(sum != sum, sum);
  }
};
struct Product {
  template <class T>
  [[gnu::always_inline]] static T of(T a, T b) {
    const auto product = static_cast<T>(static_cast<Wrapping<T>>(a) * b);
    return nan_if(product != product, product);
  }
};
struct Min {
  template <class T>
  [[gnu::always_inline]] static T of(T a, T b) {
    return nan_if((a != a) | (b != b), b < a ? b : a);
  }
};
struct Max {
  template <class T>
  [[gnu::always_inline]] static T of(T a, T b) {
    return nan_if((a != a) | (b != b), b > a ? b : a);
  }
};
struct And {
  template <class T>
  [[gnu::always_inline]] static T of(T a, T b) {
    return a & b;
  }
};
struct Or {
  template <class T>
  [[gnu::always_inline]] static T of(T a, T b) {
    return a | b;
  }
};
struct Xor {
  template <class T>
  [[gnu::always_inline]] static T of(T a, T b) {
    return a ^ b;
  }
};

// A format says how stored elements and accumulators turn into each other.

template <class T>
struct Floats {
  using Stored = T;
  using Accumulator = T;
  [[gnu::always_inline]] static T widen(T value, double factor) {
    return value * static_cast<T>(factor);
  }
  [[gnu::always_inline]] static T narrow(T value, int divisor) {
    return value / static_cast<T>(divisor);
  }
};

template <class Half>
struct Halves {
  using Stored = uint16_t;
  using Accumulator = float;
  [[gnu::always_inline]] static float widen(uint16_t bits, double factor) {
    return Half::widen(bits) * static_cast<float>(factor);
  }
  [[gnu::always_inline]] static uint16_t narrow(float value, int divisor) {
    return Half::round(value / static_cast<float>(divisor));
  }
};

__extension__ using Int128 = __int128;

/// Wide enough that the sum behind a mean cannot overflow.
template <class T>
struct ExactIntegers {
  using Stored = T;
  using Accumulator = std::conditional_t<sizeof(T) == 8, Int128, int64_t>;
  [[gnu::always_inline]] static Accumulator widen(T value, double) { return value; }
  [[gnu::always_inline]] static T narrow(Accumulator value, int divisor) {
    return static_cast<T>(value / divisor);
  }
};

struct Booleans {
  using Stored = uint8_t;
  using Accumulator = uint8_t;
  [[gnu::always_inline]] static uint8_t widen(uint8_t value, double) { return value != 0; }
};

template <class T, class Op>
struct Combine {
  [[gnu::always_inline]] static void run(std::byte* out, const std::byte* a, const std::byte* b,
                                         size_t count) {
    auto* result = reinterpret_cast<T*>(out);
    const auto* left = reinterpret_cast<const T*>(a);
    const auto* right = reinterpret_cast<const T*>(b);
    RANKWISE_INDEPENDENT_ITERATIONS
    for (size_t i = 0; i < count; i++) result[i] = Op::of(left[i], right[i]);
  }
};

template <class Format>
struct Widen {
  [[gnu::always_inline]] static void run(std::byte* out, const std::byte* in, size_t count,
                                         double factor) {
    auto* wide = reinterpret_cast<typename Format::Accumulator*>(out);
    const auto* stored = reinterpret_cast<const typename Format::Stored*>(in);
    RANKWISE_INDEPENDENT_ITERATIONS
    for (size_t i = 0; i < count; i++) wide[i] = Format::widen(stored[i], factor);
  }
};

template <class Format>
struct Narrow {
  [[gnu::always_inline]] static void run(std::byte* out, const std::byte* in, size_t count,
                                         int divisor) {
    auto* stored = reinterpret_cast<typename Format::Stored*>(out);
    const auto* wide = reinterpret_cast<const typename Format::Accumulator*>(in);
    RANKWISE_INDEPENDENT_ITERATIONS
    for (size_t i = 0; i < count; i++) stored[i] = Format::narrow(wide[i], divisor);
  }
};

}  // namespace rankwise::loops
