// Copies of message data. The best instruction for memory that another core has just touched
// depends on the CPU, and the C library's choice is made for memory that none has.
#pragma once

#include <cstring>

#include "engine/call.h"
#include "engine/tuning.h"

namespace rankwise {

/// Whether `copy_long` uses `rep movsb`, which takes whole lines without first fetching them from
/// the core that last had them.
bool has_quick_string_copy();

// These two are for a kilobyte or more.
void copy_long(std::byte* to, ConstBytes from);
/// An ordinary copy on CPUs where stores past the cache are slow.
void copy_past_cache(std::byte* to, ConstBytes from);

inline void copy_bytes(std::byte* to, ConstBytes from) {
  if (from.size() >= tuning::kLongCopyBytes) return copy_long(to, from);
  if (!from.empty()) std::memcpy(to, from.data(), from.size());
}

/// Copies a part of `whole` bytes. If those will not fit the cache anyway, it writes past it.
inline void copy_part(std::byte* to, ConstBytes from, size_t whole) {
  if (whole < tuning::kPastCacheBytes || from.size() < tuning::KiB) return copy_bytes(to, from);
  copy_past_cache(to, from);
}

}  // namespace rankwise
