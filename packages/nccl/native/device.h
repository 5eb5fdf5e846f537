// A GPU, through the primary context that it shares with other libraries, and its streams and
// events.
#pragma once

#include <memory>
#include <optional>

#include "allocator.h"
#include "api.h"

namespace rankwise {

// A point in a stream's work.
class Event {
 public:
  explicit Event(CUstream stream);

  bool isReached() const;
  void holdBack(CUstream stream) const;

 private:
  std::unique_ptr<CUevent_st, decltype(cuda.cuEventDestroy_v2)> event_;
};

// It never waits for the default stream, nor the default stream for it.
class Stream {
 public:
  Stream();
  Stream(const Stream&) = delete;
  ~Stream() { cuda.cuStreamDestroy_v2(stream_); }

  operator CUstream() const { return stream_; }
  // A stream that a device error has ended is not busy.
  bool isBusy() const { return cuda.cuStreamQuery(stream_) == CUDA_ERROR_NOT_READY; }

 private:
  CUstream stream_;
};

class Device {
 public:
  // Makes the device current on a thread that is not ours, for as long as it exists.
  class Scope {
   public:
    explicit Scope(const Device& device) { CHECKED(cuda, cuCtxPushCurrent_v2, device.context_); }
    Scope(const Scope&) = delete;
    ~Scope() {
      CUcontext popped;
      cuda.cuCtxPopCurrent_v2(&popped);
    }
  };

  // Devices last as long as the process.
  static Device& get(int ordinal);

  // For threads of our own.
  void makeCurrent() const { CHECKED(cuda, cuCtxSetCurrent, context_); }

  int ordinal() const { return ordinal_; }
  CUfunction copyKernel() const { return copyKernel_; }
  Allocator& allocator() { return allocator_; }

  // These block until they are done, after the work so far on the memory's own stream.
  void zero(const Memory& memory, size_t bytes);
  void upload(const Memory& memory, size_t offset, const void* source, size_t bytes);
  void download(const Memory& memory, size_t offset, void* target, size_t bytes);

  // Another library's memory, once the driver has confirmed that it is plain device memory.
  static std::shared_ptr<Memory> wrap(CUdeviceptr address, size_t bytes,
                                      std::optional<CUstream> stream);

 private:
  explicit Device(int ordinal);

  template <typename Enqueue>
  void transfer(const Memory& memory, Enqueue enqueue);

  int ordinal_;
  CUcontext context_;
  CUfunction copyKernel_;
  std::optional<Stream> transfers_;
  Allocator allocator_{*this};
};

}  // namespace rankwise
