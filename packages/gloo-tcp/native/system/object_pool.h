// Free lists for coroutine frames and transfers, so that a small call never reaches the allocator.
#pragma once

#include <array>
#include <cstddef>
#include <new>
#include <utility>

namespace rankwise {

class ObjectPool {
 public:
  ObjectPool() = default;
  ObjectPool(const ObjectPool&) = delete;
  ~ObjectPool() {
    for (Free* free : free_) {
      while (free) ::operator delete(std::exchange(free, free->next));
    }
  }

  void* take(size_t size) {
    if (size > kLargest) return ::operator new(size);
    Free*& free = free_[class_of(size)];
    return free ? std::exchange(free, free->next) : ::operator new(class_of(size) * kStep);
  }

  void give(void* object, size_t size) {
    if (size > kLargest) return ::operator delete(object);
    Free*& free = free_[class_of(size)];
    const size_t length = free ? free->length + 1 : 1;
    if (length > kLongestList) return ::operator delete(object);
    free = new (object) Free{free, length};
  }

 private:
  struct Free {
    Free* next;
    size_t length;  ///< Of the list from here on.
  };

#ifdef __SANITIZE_ADDRESS__
  // Reuse would hide a use after free.
  static constexpr size_t kLargest = 0;
#else
  static constexpr size_t kLargest = 1024;
#endif
  static constexpr size_t kStep = sizeof(Free), kLongestList = 256;

  static constexpr size_t class_of(size_t size) { return (size + kStep - 1) / kStep; }

  std::array<Free*, kLargest / kStep + 1> free_{};
};

}  // namespace rankwise
