// Takes memory from the driver, reuses it, and gives it back when that is safe or necessary.
#include "allocator.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "device.h"

namespace rankwise {
namespace {

constexpr size_t kGranule = 512;
// Staging memory has no such limit, since the same call would need it again.
constexpr size_t kMostCachedTensorBytes = size_t{256} << 20;

}  // namespace

Allocator::Busy::Busy(Allocator& allocator) : allocator_(allocator) {
  std::unique_lock lock(allocator_.mutex_);
  allocator_.trimmed_.wait(lock, [&] { return !allocator_.isTrimming_; });
  ++allocator_.busy_;
}

Allocator::Busy::~Busy() {
  const std::lock_guard lock(allocator_.mutex_);
  --allocator_.busy_;
}

std::shared_ptr<Memory> Allocator::allocate(Kind kind, size_t bytes, bool mayWait) {
  const size_t needed = std::max(kGranule, (bytes + kGranule - 1) / kGranule * kGranule);
  const auto share = [&](size_t size, CUdeviceptr address) -> std::shared_ptr<Memory> {
    return {new Memory{device_, address}, [this, kind, size](Memory* memory) {
              const std::unique_ptr<Memory> owned(memory);
              const std::lock_guard lock(mutex_);
              cached_[kind].emplace(size, Block{memory->address});
              if (kind == kTensor) cachedTensorBytes_ += size;
            }};
  };
  if (const auto fit = takeCached(kind, needed, 2 * needed)) {
    return share(fit.key(), fit.mapped().address);
  }
  CUdeviceptr address = 0;
  size_t size = sizeToAllocate(kind, needed);
  CUresult result = fromDriver(kind, size, address);
  if (result == CUDA_ERROR_OUT_OF_MEMORY) {
    if (const auto fit = takeCached(kind, needed, std::numeric_limits<size_t>::max())) {
      return share(fit.key(), fit.mapped().address);
    }
    if (!mayWait) return nullptr;
    // Even under a running kernel: waiting for it is better than failing.
    std::unique_lock lock(mutex_);
    const auto blocks = std::exchange(cached_, {});
    cachedTensorBytes_ = 0;
    lock.unlock();
    toDriver(blocks);
    result = fromDriver(kind, size = needed, address);
  }
  check(result, ("Allocating " + std::to_string(size) + " bytes").c_str());
  return share(size, address);
}

Allocator::Cache::node_type Allocator::takeCached(Kind kind, size_t bytes, size_t mostBytes) {
  const std::lock_guard lock(mutex_);
  const auto fit = cached_[kind].lower_bound(bytes);
  if (fit == cached_[kind].end() || fit->first > mostBytes) return {};
  if (kind == kTensor) cachedTensorBytes_ -= fit->first;
  return cached_[kind].extract(fit);
}

// A request that has just outgrown a cached block gets room to grow on, as a vector does. Sizes
// that rise step by step would otherwise leave a block behind at each step.
size_t Allocator::sizeToAllocate(Kind kind, size_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto larger = cached_[kind].lower_bound(bytes);
  if (larger == cached_[kind].begin()) return bytes;
  auto& [size, block] = *std::prev(larger);
  const bool grows = 2 * size >= bytes && !std::exchange(block.isOutgrown, true);
  return grows ? std::bit_ceil(bytes) : bytes;
}

void Allocator::trim() noexcept {
  std::unique_lock lock(mutex_);
  if (busy_ > 0 || isTrimming_) return;
  if (!mustEmpty_ && cachedTensorBytes_ <= kMostCachedTensorBytes) return;
  std::array<Cache, 3> blocks;
  if (std::exchange(mustEmpty_, false)) {
    blocks.swap(cached_);
    cachedTensorBytes_ = 0;
  }
  while (cachedTensorBytes_ > kMostCachedTensorBytes) {
    const auto largest = std::prev(cached_[kTensor].end());
    cachedTensorBytes_ -= largest->first;
    blocks[kTensor].insert(cached_[kTensor].extract(largest));
  }
  isTrimming_ = true;
  lock.unlock();
  toDriver(blocks);
  lock.lock();
  isTrimming_ = false;
  trimmed_.notify_all();
}

void Allocator::emptyCache() noexcept {
  {
    std::unique_lock lock(mutex_);
    trimmed_.wait(lock, [&] { return !isTrimming_; });
    mustEmpty_ = true;
  }
  trim();
}

CUresult Allocator::fromDriver(Kind kind, size_t bytes, CUdeviceptr& address) {
  if (kind != kPinned) return cuda.cuMemAlloc_v2(&address, bytes);
  void* pointer = nullptr;
  const CUresult result = cuda.cuMemAllocHost_v2(&pointer, bytes);
  // Under unified addressing, the device reaches pinned memory at its host address.
  address = reinterpret_cast<CUdeviceptr>(pointer);
  return result;
}

void Allocator::toDriver(const std::array<Cache, 3>& blocks) noexcept {
  try {
    const Device::Scope scope(device_);
    for (const Kind kind : {kTensor, kScratch, kPinned}) {
      for (const auto& [size, block] : blocks[kind]) {
        kind == kPinned ? cuda.cuMemFreeHost(reinterpret_cast<void*>(block.address))
                        : cuda.cuMemFree_v2(block.address);
      }
    }
  } catch (const std::exception&) {
    // The context is gone, and its memory with it.
  }
}

}  // namespace rankwise
