// Opens devices, and moves data between them and the host outside any group.
#include "device.h"

#include <map>
#include <mutex>
#include <stdexcept>

namespace rankwise {
namespace {

constexpr char kCopyPtx[] =
#include "copy_ptx.inc"
    ;

template <typename Value>
Value attributeOf(CUdeviceptr address, CUpointer_attribute attribute) {
  Value value{};
  const CUresult result = cuda.cuPointerGetAttribute(&value, attribute, address);
  if (result == CUDA_ERROR_INVALID_VALUE) throw std::invalid_argument("CUDA does not know it");
  check(result, "cuPointerGetAttribute");
  return value;
}

}  // namespace

Event::Event(CUstream stream) : event_(nullptr, cuda.cuEventDestroy_v2) {
  CUevent event;
  CHECKED(cuda, cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
  event_.reset(event);
  CHECKED(cuda, cuEventRecord, event, stream);
}

bool Event::isReached() const {
  const CUresult result = cuda.cuEventQuery(event_.get());
  if (result == CUDA_ERROR_NOT_READY) return false;
  check(result, "cuEventQuery");
  return true;
}

void Event::holdBack(CUstream stream) const {
  CHECKED(cuda, cuStreamWaitEvent, stream, event_.get(), 0);
}

Stream::Stream() { CHECKED(cuda, cuStreamCreate, &stream_, CU_STREAM_NON_BLOCKING); }

Device& Device::get(int ordinal) {
  static std::mutex mutex;
  static auto& devices = *new std::map<int, Device*>;
  const std::lock_guard lock(mutex);
  Device*& device = devices[ordinal];
  if (!device) device = new Device(ordinal);
  return *device;
}

Device::Device(int ordinal) : ordinal_(ordinal) {
  CUdevice device;
  CHECKED(cuda, cuDeviceGet, &device, ordinal);
  CHECKED(cuda, cuDevicePrimaryCtxRetain, &context_, device);
  const Scope scope(*this);
  // Now, because loading a kernel can wait for all others, and later one may be waiting for a peer.
  CUmodule module;
  CHECKED(cuda, cuModuleLoadData, &module, kCopyPtx);
  CHECKED(cuda, cuModuleGetFunction, &copyKernel_, module, "rankwise_copy");
  transfers_.emplace();
}

template <typename Enqueue>
void Device::transfer(const Memory& memory, Enqueue enqueue) {
  const Scope scope(*this);
  if (memory.stream) Event(*memory.stream).holdBack(*transfers_);
  enqueue(*transfers_);
  CHECKED(cuda, cuStreamSynchronize, *transfers_);
}

void Device::zero(const Memory& memory, size_t bytes) {
  transfer(memory, [&](CUstream stream) {
    CHECKED(cuda, cuMemsetD8Async, memory.address, 0, bytes, stream);
  });
}

void Device::upload(const Memory& memory, size_t offset, const void* source, size_t bytes) {
  transfer(memory, [&](CUstream stream) {
    CHECKED(cuda, cuMemcpyHtoDAsync_v2, memory.address + offset, source, bytes, stream);
  });
}

void Device::download(const Memory& memory, size_t offset, void* target, size_t bytes) {
  transfer(memory, [&](CUstream stream) {
    CHECKED(cuda, cuMemcpyDtoHAsync_v2, target, memory.address + offset, bytes, stream);
  });
}

std::shared_ptr<Memory> Device::wrap(CUdeviceptr address, size_t bytes,
                                     std::optional<CUstream> stream) {
  Device& device = get(attributeOf<int>(address, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL));
  const Scope scope(device);
  if (attributeOf<unsigned>(address, CU_POINTER_ATTRIBUTE_MEMORY_TYPE) != CU_MEMORYTYPE_DEVICE ||
      attributeOf<unsigned>(address, CU_POINTER_ATTRIBUTE_IS_MANAGED)) {
    throw std::invalid_argument("it is host or managed memory");
  }
  const CUdeviceptr end = attributeOf<CUdeviceptr>(address, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR) +
                          attributeOf<size_t>(address, CU_POINTER_ATTRIBUTE_RANGE_SIZE);
  if (bytes > end - address) {
    throw std::invalid_argument("its allocation ends after " + std::to_string(end - address) +
                                " bytes");
  }
  return std::make_shared<Memory>(Memory{device, address, stream});
}

}  // namespace rankwise
