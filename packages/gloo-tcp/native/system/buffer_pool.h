// Scratch memory that is reused, because fresh pages cost more than the copy that fills them.
#pragma once

#include <array>
#include <bit>
#include <new>
#include <utility>
#include <vector>

#include "engine/call.h"
#include "engine/tuning.h"

namespace rankwise {

class BufferPool;

/// Uninitialised, and aligned to a cache line.
class Buffer {
 public:
  Buffer() = default;
  Buffer(BufferPool& pool, size_t size);
  Buffer(Buffer&& other) noexcept
      : pool_(std::exchange(other.pool_, nullptr)), bytes_(other.bytes_) {}
  Buffer& operator=(Buffer other) noexcept {
    std::swap(pool_, other.pool_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Buffer();

  Bytes bytes() const { return bytes_; }
  std::byte* data() const { return bytes_.data(); }

 private:
  BufferPool* pool_ = nullptr;
  Bytes bytes_;
};

class BufferPool {
 public:
  BufferPool() = default;
  BufferPool(const BufferPool&) = delete;
  ~BufferPool() {
    for (Free* free : free_) {
      while (free) ::operator delete(std::exchange(free, free->next), kAlignment);
    }
  }

  std::byte* take(size_t size) {
    if (!is_reused(size)) return static_cast<std::byte*>(::operator new(size, kAlignment));
    Free*& free = free_[order(size)];
    const size_t capacity = size_t{1} << order(size);
    if (!free) return static_cast<std::byte*>(::operator new(capacity, kAlignment));
    cached_ -= capacity;
    return reinterpret_cast<std::byte*>(std::exchange(free, free->next));
  }

  void give(Bytes bytes) {
    const size_t capacity = size_t{1} << order(bytes.size());
    if (!is_reused(bytes.size()) || cached_ + capacity > tuning::kBufferCacheBytes) {
      return ::operator delete(bytes.data(), kAlignment);
    }
    cached_ += capacity;
    Free*& free = free_[order(bytes.size())];
    free = new (bytes.data()) Free{free};
  }

 private:
  struct Free {
    Free* next;
  };

  static constexpr std::align_val_t kAlignment{64};
  static constexpr size_t kLargest = tuning::kBufferCacheBytes / 4;

  static bool is_reused([[maybe_unused]] size_t size) {
#ifdef __SANITIZE_ADDRESS__
    // Rounding up would hide an overrun, and reuse a use after free.
    return false;
#else
    return size <= kLargest;
#endif
  }

  static size_t order(size_t size) { return std::bit_width(std::max<size_t>(size, 64) - 1); }

  std::array<Free*, std::bit_width(kLargest)> free_{};
  size_t cached_ = 0;
};

inline Buffer::Buffer(BufferPool& pool, size_t size)
    : pool_(&pool), bytes_(pool.take(size), size) {}

inline Buffer::~Buffer() {
  if (pool_) pool_->give(bytes_);
}

}  // namespace rankwise
