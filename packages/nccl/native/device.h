// A GPU, through the primary context that it shares with other libraries, and its streams and
// events.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "allocator.h"
#include "api.h"

namespace rankwise {

class Scheduler;

// Handles of the driver's that are kept for reuse, so that letting go of one never calls the
// driver.
template <typename Handle>
class Pool {
 public:
  // Null if there is none.
  Handle take() {
    const std::lock_guard lock(mutex_);
    if (unused_.empty()) return nullptr;
    const Handle handle = unused_.back();
    unused_.pop_back();
    return handle;
  }

  void give(Handle handle) {
    const std::lock_guard lock(mutex_);
    unused_.push_back(handle);
  }

 private:
  std::mutex mutex_;
  std::vector<Handle> unused_;
};

// A point in a stream's work.
class Event {
 public:
  Event(Device& device, CUstream stream);

  bool isReached() const;
  void holdBack(CUstream stream) const;

 private:
  struct ToPool {
    Pool<CUevent>* pool;
    void operator()(CUevent event) const { pool->give(event); }
  };
  std::unique_ptr<CUevent_st, ToPool> event_;
};

class Device {
 public:
  // Makes the device current for as long as it exists. One within another costs nothing.
  class Scope {
   public:
    explicit Scope(const Device& device);
    Scope(const Scope&) = delete;
    ~Scope();

   private:
    const Device* const outer_;
  };

  // Devices last as long as the process.
  static Device& get(int ordinal);

  int ordinal() const { return ordinal_; }
  // 90 for version 9.0.
  int computeCapability() const;
  CUfunction copyKernel() const { return copyKernel_; }
  Allocator& allocator() { return allocator_; }
  Scheduler& scheduler() { return *scheduler_; }

  // It can wait for all of the device's kernels. The kernel lasts as long as the process.
  CUfunction loadKernel(const char* ptx, const char* name) const;

  bool owns(CUstream stream) const;
  // An idle stream that never waits for the default stream, nor the default stream for it.
  CUstream takeStream();
  void giveStream(CUstream stream) { streams_.give(stream); }
  // Gives the driver back what is kept for reuse.
  void emptyCaches() noexcept;

  // These block until they are done, after the memory's last kernel and its own stream's work.
  void zero(Memory& memory, size_t bytes);
  void upload(Memory& memory, size_t offset, const void* source, size_t bytes);
  void download(Memory& memory, size_t offset, void* target, size_t bytes);

  // Another library's memory, once the driver has confirmed that it is plain device memory.
  static std::shared_ptr<Memory> wrap(CUdeviceptr address, size_t bytes,
                                      std::optional<CUstream> stream);

 private:
  friend Event;

  explicit Device(int ordinal);

  template <typename Enqueue>
  void transfer(Memory& memory, Enqueue enqueue);

  int ordinal_;
  CUdevice device_;
  CUcontext context_;
  CUfunction copyKernel_;
  Pool<CUevent> events_;
  Pool<CUstream> streams_;
  CUstream transfers_;
  Allocator allocator_{*this};
  Scheduler* scheduler_;
};

}  // namespace rankwise
