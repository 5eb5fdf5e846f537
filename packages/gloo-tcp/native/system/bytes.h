// Small helpers for spans of bytes.
#pragma once

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <vector>

#include "engine/call.h"

namespace rankwise {

template <class T>
  requires std::is_trivially_copyable_v<T>
ConstBytes bytes_of(const T& value) {
  return {reinterpret_cast<const std::byte*>(&value), sizeof value};
}

template <class T>
  requires std::is_trivially_copyable_v<T>
Bytes writable_bytes_of(T& value) {
  return {reinterpret_cast<std::byte*>(&value), sizeof value};
}

/// Copies as much as fits, and moves both spans past it.
inline size_t pour(ConstBytes& from, Bytes& into) {
  const size_t count = std::min(from.size(), into.size());
  if (count > 0) std::memcpy(into.data(), from.data(), count);
  from = from.subspan(count);
  into = into.subspan(count);
  return count;
}

inline void append(std::vector<std::byte>& to, ConstBytes bytes) {
  to.resize(to.size() + bytes.size());
  Bytes room = Bytes(to).last(bytes.size());
  pour(bytes, room);
}

/// Up to `length` bytes from `offset` on: fewer, or none, near and past the end.
template <class Span>
Span slice(Span bytes, size_t offset, size_t length) {
  offset = std::min(offset, bytes.size());
  return bytes.subspan(offset, std::min(length, bytes.size() - offset));
}

}  // namespace rankwise
