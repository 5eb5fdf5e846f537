#include "kernels/copy.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace rankwise {
namespace {

#ifdef __x86_64__
/// On these Xeons a prefetching loop is up to twice as quick as a string copy, or as stores past
/// the cache.
bool is_skylake_server() {
  return __builtin_cpu_is("skylake-avx512") || __builtin_cpu_is("cascadelake") ||
         __builtin_cpu_is("cooperlake");
}

/// `from` is at least a cache line long.
template <bool kPastCache>
[[gnu::target("avx2,prfchw")]] void copy_lines(std::byte* to, ConstBytes from) {
  constexpr size_t kLine = 64, kPrefetchDistance = 1024;
  size_t at = -reinterpret_cast<uintptr_t>(to) % kLine;
  std::memcpy(to, from.data(), at);
  for (; at + kLine <= from.size(); at += kLine) {
    // Never past the end, where another core may be about to write.
    if (const size_t ahead = at + kPrefetchDistance; ahead < from.size()) {
      __builtin_prefetch(&from[ahead]);
      if (!kPastCache) __builtin_prefetch(to + ahead, /*for writing*/ 1);
    }
    for (const size_t half : {at, at + sizeof(__m256i)}) {
      const __m256i value = _mm256_loadu_si256(reinterpret_cast<const __m256i_u*>(&from[half]));
      auto* const place = reinterpret_cast<__m256i*>(to + half);
      kPastCache ? _mm256_stream_si256(place, value) : _mm256_store_si256(place, value);
    }
  }
  std::memcpy(to + at, from.data() + at, from.size() - at);
  if (kPastCache) _mm_sfence();
}
#endif

template <bool kPastCache>
void copy_by_best(std::byte* to, ConstBytes from) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return copy_lines<kPastCache>(to, from);
#endif
  std::memcpy(to, from.data(), from.size());
}

}  // namespace

// Before Zen 5, AMD's is at times half as quick as a vector loop.
bool has_quick_string_copy() {
#ifdef __x86_64__
  return !__builtin_cpu_is("amdfam17h") && !__builtin_cpu_is("amdfam19h") && !is_skylake_server();
#else
  return false;
#endif
}

[[gnu::noinline]] void copy_long(std::byte* to, ConstBytes from) {
#ifdef __x86_64__
  if (has_quick_string_copy()) {
    const std::byte* source = from.data();
    size_t count = from.size();
    asm volatile("rep movsb" : "+D"(to), "+S"(source), "+c"(count) : : "memory");
    return;
  }
#endif
  copy_by_best<false>(to, from);
}

[[gnu::noinline]] void copy_past_cache(std::byte* to, ConstBytes from) {
#ifdef __x86_64__
  if (is_skylake_server()) return copy_long(to, from);
#endif
  copy_by_best<true>(to, from);
}

}  // namespace rankwise
