// Opens devices, and moves data between them and the host outside any group.
#include "device.h"

#include <map>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "scheduler.h"

namespace rankwise {
namespace {

constexpr char kCopyPtx[] =
#include "copy_ptx.inc"
    ;

thread_local const Device* currentDevice = nullptr;

template <typename Value>
Value attributeOf(CUdeviceptr address, CUpointer_attribute attribute) {
  Value value{};
  const CUresult result = cuda.cuPointerGetAttribute(&value, attribute, address);
  if (result == CUDA_ERROR_INVALID_VALUE) throw std::invalid_argument("CUDA does not know it");
  check(result, "cuPointerGetAttribute");
  return value;
}

}  // namespace

Event::Event(Device& device, CUstream stream) : event_(nullptr, {&device.events_}) {
  CUevent event = device.events_.take();
  if (!event) CHECKED(cuda, cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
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

void Memory::addPrerequisite(std::vector<Event>& events) const {
  if (!stream) return;
  const Device::Scope scope(device);
  events.emplace_back(device, *stream);
}

Device::Scope::Scope(const Device& device) : outer_(currentDevice) {
  if (outer_ != &device) CHECKED(cuda, cuCtxPushCurrent_v2, device.context_);
  currentDevice = &device;
}

Device::Scope::~Scope() {
  CUcontext popped;
  if (std::exchange(currentDevice, outer_) != outer_) cuda.cuCtxPopCurrent_v2(&popped);
}

Device& Device::get(int ordinal) {
  static std::mutex mutex;
  static auto& devices = *new std::map<int, Device*>;
  const std::lock_guard lock(mutex);
  Device*& device = devices[ordinal];
  if (!device) device = new Device(ordinal);
  return *device;
}

Device::Device(int ordinal) : ordinal_(ordinal) {
  CHECKED(cuda, cuDeviceGet, &device_, ordinal);
  CHECKED(cuda, cuDevicePrimaryCtxRetain, &context_, device_);
  const Scope scope(*this);
  // Now, because loading a kernel can wait for all others, and later one may be waiting for a peer.
  copyKernel_ = loadKernel(kCopyPtx, "rankwise_copy");
  transfers_ = takeStream();
  scheduler_ = new Scheduler(*this);
}

int Device::computeCapability() const {
  int major, minor;
  CHECKED(cuda, cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
          device_);
  CHECKED(cuda, cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
          device_);
  return 10 * major + minor;
}

CUfunction Device::loadKernel(const char* ptx, const char* name) const {
  const Scope scope(*this);
  CUmodule module;
  CUfunction function;
  CHECKED(cuda, cuModuleLoadData, &module, ptx);
  CHECKED(cuda, cuModuleGetFunction, &function, module, name);
  return function;
}

bool Device::owns(CUstream stream) const {
  const Scope scope(*this);
  CUcontext context;
  return cuda.cuStreamGetCtx(stream, &context) == CUDA_SUCCESS && context == context_;
}

CUstream Device::takeStream() {
  CUstream stream = streams_.take();
  if (!stream) CHECKED(cuda, cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  return stream;
}

void Device::emptyCaches() noexcept {
  allocator_.emptyCache();
  while (const CUevent event = events_.take()) cuda.cuEventDestroy_v2(event);
  while (const CUstream stream = streams_.take()) cuda.cuStreamDestroy_v2(stream);
}

template <typename Enqueue>
void Device::transfer(Memory& memory, Enqueue enqueue) {
  const Scope scope(*this);
  scheduler_->holdBack(transfers_, memory.lastKernel);
  if (memory.stream) Event(*this, *memory.stream).holdBack(transfers_);
  enqueue(transfers_);
  CHECKED(cuda, cuStreamSynchronize, transfers_);
}

void Device::zero(Memory& memory, size_t bytes) {
  transfer(memory, [&](CUstream stream) {
    CHECKED(cuda, cuMemsetD8Async, memory.address, 0, bytes, stream);
  });
}

void Device::upload(Memory& memory, size_t offset, const void* source, size_t bytes) {
  transfer(memory, [&](CUstream stream) {
    CHECKED(cuda, cuMemcpyHtoDAsync_v2, memory.address + offset, source, bytes, stream);
  });
}

void Device::download(Memory& memory, size_t offset, void* target, size_t bytes) {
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
