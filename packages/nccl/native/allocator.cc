// Takes memory from the driver, reuses it, and gives it back when that cannot block on a peer.
#include "allocator.h"

#include <algorithm>
#include <bit>

#include "device.h"

namespace rankwise {
namespace {

// Eight sizes per power of two, so that staging blocks fit again.
size_t blockSize(Allocator::Kind kind, size_t bytes) {
  const size_t unit =
      std::max<size_t>(256, kind == Allocator::kTensor ? 0 : std::bit_floor(bytes) / 8);
  return std::max(unit, (bytes + unit - 1) / unit * unit);
}

}  // namespace

Allocator::Busy::Busy(Allocator& allocator) : allocator_(allocator) {
  const std::lock_guard lock(allocator_.mutex_);
  ++allocator_.busy_;
}

Allocator::Busy::~Busy() {
  const std::lock_guard lock(allocator_.mutex_);
  --allocator_.busy_;
  allocator_.sweep();
}

std::shared_ptr<Memory> Allocator::allocate(Kind kind, size_t bytes) {
  size_t size = blockSize(kind, bytes);
  CUdeviceptr address = 0;
  {
    const std::lock_guard lock(mutex_);
    const auto fit = unused_[kind].lower_bound(size);
    if (fit != unused_[kind].end() && fit->first <= 2 * size) {
      std::tie(size, address) = *fit;
      unused_[kind].erase(fit);
    }
  }
  if (!address) {
    CUresult result = fromDriver(kind, size, address);
    if (result == CUDA_ERROR_OUT_OF_MEMORY) {
      dropStaging();
      result = fromDriver(kind, size, address);
    }
    check(result, ("Allocating " + std::to_string(size) + " bytes").c_str());
  }
  return {new Memory{device_, address, std::nullopt}, [this, kind, size](Memory* memory) {
            const std::lock_guard lock(mutex_);
            unused_[kind].emplace(size, memory->address);
            delete memory;
            sweep();
          }};
}

void Allocator::dropStaging() {
  const std::lock_guard lock(mutex_);
  keepStaging_ = false;
  sweep();
}

CUresult Allocator::fromDriver(Kind kind, size_t bytes, CUdeviceptr& address) {
  if (kind != kPinned) return cuda.cuMemAlloc_v2(&address, bytes);
  void* pointer = nullptr;
  const CUresult result = cuda.cuMemAllocHost_v2(&pointer, bytes);
  // Under unified addressing, the device reaches pinned memory at its host address.
  address = reinterpret_cast<CUdeviceptr>(pointer);
  return result;
}

void Allocator::sweep() noexcept {
  if (busy_ > 0 || (keepStaging_ && unused_[kTensor].empty())) return;
  try {
    const Device::Scope scope(device_);
    for (const Kind kind : {kTensor, kScratch, kPinned}) {
      if (kind != kTensor && keepStaging_) break;
      for (const auto& [size, address] : unused_[kind]) {
        kind == kPinned ? cuda.cuMemFreeHost(reinterpret_cast<void*>(address))
                        : cuda.cuMemFree_v2(address);
      }
      unused_[kind].clear();
    }
    keepStaging_ = true;
  } catch (const std::exception&) {
    // The context is gone, and its memory with it.
  }
}

}  // namespace rankwise
