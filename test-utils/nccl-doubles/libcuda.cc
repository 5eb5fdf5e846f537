// A strict double of libcuda.so.1. DOUBLE_GPUS sets how many devices it has, and DOUBLE_GPU_MIB
// how much memory each can give out.
#include <cstring>
#include <utility>

#include "controls.h"
#include "driver_state.h"
#include "entry.h"
#include "modules.h"

using namespace doubles;

namespace {

const int deviceCount = numberFromEnvironment("DOUBLE_GPUS", 4);
CUctx_st contexts[kMostDevices] = {{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}};

Point endOf(CUstream stream) {
  const Lock lock(state.mutex);
  return usable(stream).end;
}

Point pointOf(CUevent event) {
  const Lock lock(state.mutex);
  return event->point;
}

CUresult query(const Point& point) {
  const Lock lock(state.mutex);
  return point.isReached() ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

}  // namespace

extern "C" {

CUresult cuInit(unsigned flags) {
  if (flags) return CUDA_ERROR_INVALID_VALUE;
  initialized = deviceCount > 0;
  return initialized ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuGetErrorString(CUresult error, const char** text) {
  return give(text, error == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : "an error of the double");
}

CUresult cuDeviceGetCount(int* count) {
  NEEDS_DRIVER;
  return give(count, deviceCount);
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  NEEDS_DRIVER;
  return ordinal < 0 || ordinal >= deviceCount ? kInvalidDevice : give(device, ordinal);
}

// An H100.
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  NEEDS_DRIVER;
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) return give(value, 9);
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) return give(value, 0);
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  NEEDS_DRIVER;
  return give(context, &contexts[device]);
}

CUresult cuCtxSetCurrent(CUcontext context) {
  if (!contextStack.empty()) contextStack.pop_back();
  return cuCtxPushCurrent_v2(context);
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
  NEEDS_DRIVER;
  contextStack.push_back(context);
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent_v2(CUcontext* context) {
  NEEDS_CONTEXT;
  *context = contextStack.back();
  contextStack.pop_back();
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr* address, size_t bytes) {
  NEEDS_CONTEXT;
  if (bytes == 0) return CUDA_ERROR_INVALID_VALUE;
  const CUdeviceptr allocated = allocate(Allocation::kDevice, currentDevice(), bytes);
  return allocated ? give(address, allocated) : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  NEEDS_CONTEXT;
  release(Allocation::kDevice, address);
  return CUDA_SUCCESS;
}

CUresult cuMemAllocHost_v2(void** pointer, size_t bytes) {
  NEEDS_CONTEXT;
  return give(pointer, allocate(Allocation::kPinned, currentDevice(), bytes));
}

CUresult cuMemFreeHost(void* pointer) {
  NEEDS_CONTEXT;
  release(Allocation::kPinned, reinterpret_cast<CUdeviceptr>(pointer));
  return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void* value, CUpointer_attribute attribute, CUdeviceptr address) {
  NEEDS_DRIVER;
  const Lock lock(state.mutex);
  const auto* found = allocationAt(address);
  if (!found) return CUDA_ERROR_INVALID_VALUE;
  const auto& [kind, device, bytes] = found->second;
  if (attribute == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL) return give(value, device);
  if (attribute == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR) return give(value, found->first);
  if (attribute == CU_POINTER_ATTRIBUTE_RANGE_SIZE) return give(value, bytes.size());
  if (attribute == CU_POINTER_ATTRIBUTE_IS_MANAGED)
    return give(value, kind == Allocation::kManaged);
  if (attribute != CU_POINTER_ATTRIBUTE_MEMORY_TYPE) return CUDA_ERROR_INVALID_VALUE;
  return give(value, kind == Allocation::kPinned ? 1 : CU_MEMORYTYPE_DEVICE);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  NEEDS_STREAM;
  if (to < from + bytes && from < to + bytes) violation("a copy overlaps itself");
  enqueue(stream, [=] { std::memcpy(bytesAt(to, bytes), bytesAt(from, bytes), bytes); });
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  NEEDS_STREAM;
  enqueue(stream, [=] { std::memcpy(bytesAt(to, bytes), from, bytes); });
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoHAsync_v2(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  NEEDS_STREAM;
  enqueue(stream, [=] { std::memcpy(to, bytesAt(from, bytes), bytes); });
  return CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream) {
  NEEDS_STREAM;
  enqueue(stream, [=] { std::memset(bytesAt(to, bytes), value, bytes); });
  return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  NEEDS_CONTEXT;
  if (flags != CU_STREAM_NON_BLOCKING) violation("the default stream would wait for this one");
  count("streams");
  return give(stream, createStream(currentDevice()));
}

CUresult cuStreamDestroy_v2(CUstream stream) {
  if (isDefault(stream)) return kInvalidHandle;
  count("streams", -1);
  Lock lock(state.mutex);
  const bool isIdle = usable(stream).end.isReached();
  std::thread thread = std::move(stream->thread);
  stream->destroyed = true;
  stream->hasWork.notify_one();
  lock.unlock();
  isIdle ? thread.join() : thread.detach();
  return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  NEEDS_DRIVER;
  if (isDefault(stream)) {
    return currentDevice() < 0 ? kInvalidContext : give(context, contextStack.back());
  }
  const Lock lock(state.mutex);
  return exists(stream) ? give(context, &contexts[stream->device]) : kInvalidHandle;
}

CUresult cuStreamQuery(CUstream stream) {
  NEEDS_STREAM;
  return query(endOf(stream));
}

CUresult cuStreamSynchronize(CUstream stream) {
  NEEDS_STREAM;
  await(endOf(stream));
  return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  NEEDS_STREAM;
  if (flags) return CUDA_ERROR_INVALID_VALUE;
  const Point point = pointOf(event);
  if (query(point) != CUDA_SUCCESS) enqueue(stream, [point] { await(point); });
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent* event, unsigned) {
  NEEDS_CONTEXT;
  count("events");
  return give(event, new CUevent_st{currentDevice(), {}});
}

CUresult cuEventDestroy_v2(CUevent event) {
  count("events", -1);
  delete event;
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  NEEDS_STREAM;
  if (event->device != currentDevice()) return kInvalidHandle;
  const Lock lock(state.mutex);
  event->point = usable(stream).end;
  return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent event) {
  NEEDS_CONTEXT;
  return query(event->point);
}

}  // extern "C"
