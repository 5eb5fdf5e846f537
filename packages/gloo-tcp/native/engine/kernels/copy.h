// Copies of message data. Above a few kilobytes the C library's uses `rep movsb`, which on memory
// that another core has just touched is at times half as quick as a plain vector loop.
#pragma once

#include <cstring>

#include "engine/call.h"

namespace rankwise {

// These two are for a kilobyte or more.
void copy_long(std::byte* to, ConstBytes from);
void copy_past_cache(std::byte* to, ConstBytes from);

inline void copy_bytes(std::byte* to, ConstBytes from) {
  constexpr size_t kLong = 2048;
  if (from.size() >= kLong) return copy_long(to, from);
  if (!from.empty()) std::memcpy(to, from.data(), from.size());
}

/// Copies a part of `whole` bytes. If those will not fit the cache anyway, it writes past it.
void copy_part(std::byte* to, ConstBytes from, size_t whole);

}  // namespace rankwise
