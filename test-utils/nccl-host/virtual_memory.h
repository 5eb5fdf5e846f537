// Stand-ins for CUDA's virtual memory management, with which NCCL allocates its connections'
// buffers and passes them to other processes as file descriptors.
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <utility>

#include "heap.h"

namespace host {

inline int newMemoryFile(size_t bytes) {
  const int file = memfd_create("nccl-host", MFD_CLOEXEC);
  if (file < 0 || ftruncate(file, bytes)) doubles::violation("there is no room for a memory file");
  return file;
}

// Only host memory is really shared, since no kernel of NCCL's ever reads the device's.
struct PhysicalMemory {
  size_t bytes;
  CUmemAllocationProp properties{};
  int file = -1;
  // Null if another process owns it.
  const char* counter = nullptr;
  // Handles and mappings.
  int references = 1;

  using Handle = CUmemGenericAllocationHandle;
  static PhysicalMemory& of(Handle handle) { return *reinterpret_cast<PhysicalMemory*>(handle); }
  Handle handle() { return Handle(this); }

  void release() {
    if (--references > 0) return;
    if (file >= 0) close(file);
    if (counter) doubles::count(counter, -bytes);
    delete this;
  }
};

namespace vmm {

using Handle = PhysicalMemory::Handle;

struct Mapping {
  size_t bytes;
  PhysicalMemory* memory;
};

inline std::mutex mutex;
inline auto& mappings = *new std::map<CUdeviceptr, Mapping>;

// With the mutex held.
inline const std::pair<const CUdeviceptr, Mapping>* mappingAt(CUdeviceptr address) {
  auto found = mappings.upper_bound(address);
  if (found == mappings.begin()) return nullptr;
  --found;
  return address - found->first < found->second.bytes ? &*found : nullptr;
}

inline CUresult create(Handle* handle, size_t bytes, const CUmemAllocationProp* properties,
                       unsigned long long) {
  const bool isOnDevice = properties->location.type == CU_MEM_LOCATION_TYPE_DEVICE;
  auto* memory = new PhysicalMemory{bytes, *properties, isOnDevice ? -1 : newMemoryFile(bytes),
                                    isOnDevice ? kDeviceBytes : kHostBytes};
  doubles::count(memory->counter, bytes);
  return give<CUresult>(handle, memory->handle());
}

inline CUresult release(Handle handle) {
  const std::lock_guard lock(mutex);
  PhysicalMemory::of(handle).release();
  return CUDA_SUCCESS;
}

inline CUresult reserveAddresses(CUdeviceptr* address, size_t bytes, size_t, CUdeviceptr,
                                 unsigned long long) {
  // More is a window for every rank's memory, and the system might refuse to make it writable.
  constexpr size_t kLargestBuffer = size_t{4} << 30;
  void* pages = bytes > kLargestBuffer ? reservePages(bytes, PROT_NONE) : reservePages(bytes);
  return give<CUresult>(address, CUdeviceptr(pages));
}

inline CUresult freeAddresses(CUdeviceptr address, size_t bytes) {
  munmap(reinterpret_cast<void*>(address), bytes);
  return CUDA_SUCCESS;
}

inline CUresult map(CUdeviceptr address, size_t bytes, size_t, Handle handle, unsigned long long) {
  const std::lock_guard lock(mutex);
  PhysicalMemory& memory = PhysicalMemory::of(handle);
  if (memory.file >= 0) {
    mmap(reinterpret_cast<void*>(address), bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
         memory.file, 0);
    // Eight ranks import thousands of buffers, and none is exported again.
    if (!memory.counter) close(std::exchange(memory.file, -1));
  }
  ++memory.references;
  mappings[address] = {bytes, &memory};
  return CUDA_SUCCESS;
}

inline CUresult unmap(CUdeviceptr address, size_t) {
  const std::lock_guard lock(mutex);
  const auto entry = mappings.extract(address);
  if (!entry) return CUDA_ERROR_INVALID_VALUE;
  entry.mapped().memory->release();
  return CUDA_SUCCESS;
}

inline CUresult retain(Handle* handle, void* address) {
  const std::lock_guard lock(mutex);
  const auto* found = mappingAt(CUdeviceptr(address));
  if (!found) return CUDA_ERROR_INVALID_VALUE;
  ++found->second.memory->references;
  return give<CUresult>(handle, found->second.memory->handle());
}

inline CUresult rangeOf(CUdeviceptr* start, size_t* bytes, CUdeviceptr address) {
  const std::lock_guard lock(mutex);
  const auto* found = mappingAt(address);
  if (!found) return CUDA_ERROR_NOT_FOUND;
  if (start) *start = found->first;
  if (bytes) *bytes = found->second.bytes;
  return CUDA_SUCCESS;
}

inline CUresult propertiesOf(CUmemAllocationProp* properties, Handle handle) {
  return give<CUresult>(properties, PhysicalMemory::of(handle).properties);
}

inline CUresult granularity(size_t* bytes, const CUmemAllocationProp*,
                            CUmemAllocationGranularity_flags) {
  return give<CUresult>(bytes, 2 << 20);
}

inline CUresult exportFile(void* file, Handle handle, CUmemAllocationHandleType,
                           unsigned long long) {
  const PhysicalMemory& memory = PhysicalMemory::of(handle);
  return give<CUresult>(static_cast<int*>(file),
                        memory.file >= 0 ? dup(memory.file) : newMemoryFile(memory.bytes));
}

inline CUresult importFile(Handle* handle, void* shared, CUmemAllocationHandleType) {
  const int file = reinterpret_cast<intptr_t>(shared);
  struct stat status;
  if (fstat(file, &status)) return CUDA_ERROR_INVALID_VALUE;
  auto* memory = new PhysicalMemory{.bytes = size_t(status.st_size), .file = dup(file)};
  return give<CUresult>(handle, memory->handle());
}

}  // namespace vmm

inline StandIns virtualMemoryStandIns() {
  return {
      STAND_IN(cuMemCreate, vmm::create),
      STAND_IN(cuMemRelease, vmm::release),
      STAND_IN(cuMemAddressReserve, vmm::reserveAddresses),
      STAND_IN(cuMemAddressFree, vmm::freeAddresses),
      STAND_IN(cuMemMap, vmm::map),
      STAND_IN(cuMemUnmap, vmm::unmap),
      STAND_IN(cuMemRetainAllocationHandle, vmm::retain),
      STAND_IN(cuMemGetAddressRange, vmm::rangeOf),
      STAND_IN(cuMemGetAllocationPropertiesFromHandle, vmm::propertiesOf),
      STAND_IN(cuMemGetAllocationGranularity, vmm::granularity),
      STAND_IN(cuMemExportToShareableHandle, vmm::exportFile),
      STAND_IN(cuMemImportFromShareableHandle, vmm::importFile),
      DOES_NOTHING(cuMemSetAccess),
  };
}

}  // namespace host
