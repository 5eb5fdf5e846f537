// A device's memory. Freeing any waits for all of its kernels, and NCCL's may be waiting for a
// peer, so memory goes back to the driver only while none of ours runs, and is reused until then.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "api.h"

namespace rankwise {

class Device;

struct Memory {
  Device& device;
  CUdeviceptr address;
  // The stream on which another library works on it.
  std::optional<CUstream> stream;
};

class Allocator {
 public:
  // Scratch and pinned memory stage calls, and are kept for later ones.
  enum Kind { kTensor, kScratch, kPinned };

  // Held by whatever may have a kernel running.
  class Busy {
   public:
    explicit Busy(Allocator& allocator);
    Busy(const Busy&) = delete;
    ~Busy();

   private:
    Allocator& allocator_;
  };

  explicit Allocator(Device& device) : device_(device) {}

  // The device must be current. No work may be pending on the memory when its last owner lets go.
  std::shared_ptr<Memory> allocate(Kind kind, size_t bytes);
  void dropStaging();

 private:
  CUresult fromDriver(Kind kind, size_t bytes, CUdeviceptr& address);
  // With the mutex held.
  void sweep() noexcept;

  Device& device_;
  std::mutex mutex_;
  std::array<std::multimap<size_t, CUdeviceptr>, 3> unused_;
  int busy_ = 0;
  bool keepStaging_ = true;
};

}  // namespace rankwise
