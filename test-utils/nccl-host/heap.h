// Stand-ins for cudaMalloc and its kin. NCCL's own buffers are host memory that is counted in full
// but never touched, so gigabytes of it cost nothing.
#pragma once

#include <sys/mman.h>

#include <cstring>
#include <mutex>

#include "stand_ins.h"

namespace host {

inline constexpr char kDeviceBytes[] = "ncclDeviceBytes", kHostBytes[] = "ncclHostBytes";

inline void* reservePages(size_t bytes, int protection = PROT_READ | PROT_WRITE) {
  return mmap(nullptr, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

class Heap {
 public:
  explicit Heap(const char* counter) : counter_(counter) {}

  cudaError_t allocate(void** pointer, size_t bytes) {
    *pointer = bytes ? reservePages(bytes) : nullptr;
    doubles::count(counter_, bytes);
    const std::lock_guard lock(mutex_);
    sizes_[*pointer] = bytes;
    return cudaSuccess;
  }

  cudaError_t free(void* pointer) {
    if (!pointer) return cudaSuccess;
    doubles::synchronizeDevice();
    const std::lock_guard lock(mutex_);
    const auto entry = sizes_.extract(pointer);
    if (!entry) return cudaErrorInvalidValue;
    munmap(pointer, entry.mapped());
    doubles::count(counter_, -entry.mapped());
    return cudaSuccess;
  }

 private:
  const char* counter_;
  std::mutex mutex_;
  std::map<void*, size_t> sizes_;
};

// Never destroyed, since NCCL's threads run until the process is gone.
inline Heap& deviceHeap = *new Heap(kDeviceBytes);
inline Heap& pinnedHeap = *new Heap(kHostBytes);

// NCCL clears each buffer that it allocates. Those are zero already, and must stay untouched.
inline cudaError_t fill(void* target, int value, size_t bytes) {
  constexpr size_t kSmallestBuffer = 64 << 10;
  if (value != 0 || bytes < kSmallestBuffer) std::memset(target, value, bytes);
  return cudaSuccess;
}

inline cudaError_t copyNow(void* target, const void* source, size_t bytes, cudaMemcpyKind) {
  std::memcpy(target, source, bytes);
  return cudaSuccess;
}

// A collective in a group of one is a copy of the caller's memory, which only the double can reach.
inline cudaError_t copyOnStream(void* target, const void* source, size_t bytes, cudaMemcpyKind kind,
                                cudaStream_t stream) {
  const auto address = CUdeviceptr(target);
  int device;
  if (cuPointerGetAttribute(&device, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address) !=
      CUDA_SUCCESS) {
    return copyNow(target, source, bytes, kind);
  }
  return inRuntime(cuMemcpyAsync(address, CUdeviceptr(source), bytes, stream));
}

// No kernel of NCCL's runs, so what a peer's handle opens need not be the peer's memory.
inline cudaError_t openPeerMemory(void** pointer, cudaIpcMemHandle_t, unsigned) {
  constexpr size_t kLargestBuffer = 64 << 20;
  return give(pointer, reservePages(kLargestBuffer));
}

inline StandIns heapStandIns() {
  return {
      STAND_IN(cudaMalloc,
               [](void** pointer, size_t bytes) { return deviceHeap.allocate(pointer, bytes); }),
      STAND_IN(cudaFree, [](void* pointer) { return deviceHeap.free(pointer); }),
      STAND_IN(cudaHostAlloc, [](void** pointer, size_t bytes,
                                 unsigned) { return pinnedHeap.allocate(pointer, bytes); }),
      STAND_IN(cudaFreeHost, [](void* pointer) { return pinnedHeap.free(pointer); }),
      STAND_IN(cudaHostGetDevicePointer,
               [](void** device, void* pinned, unsigned) { return give(device, pinned); }),
      STAND_IN(cudaMemset, fill),
      STAND_IN(cudaMemsetAsync, [](void* target, int value, size_t bytes,
                                   cudaStream_t) { return fill(target, value, bytes); }),
      STAND_IN(cudaMemcpy, copyNow),
      STAND_IN(cudaMemcpyAsync, copyOnStream),
      STAND_IN(cudaIpcOpenMemHandle, openPeerMemory),
      STAND_IN(cudaMemPoolCreate,
               [](cudaMemPool_t* pool, const cudaMemPoolProps*) {
                 return give(pool, cudaMemPool_t(&deviceHeap));
               }),
      DOES_NOTHING(cudaMemPoolSetAttribute),
      DOES_NOTHING(cudaMemPoolDestroy),
      DOES_NOTHING(cudaHostRegister),
      DOES_NOTHING(cudaHostUnregister),
      DOES_NOTHING(cudaIpcGetMemHandle),
      DOES_NOTHING(cudaIpcCloseMemHandle),
      DOES_NOTHING(cuPointerSetAttribute),
  };
}

}  // namespace host
