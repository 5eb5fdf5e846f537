// A caching allocator of a device's memory. Freeing any waits for all of the device's kernels, and
// NCCL's may be waiting for a peer, so blocks go back to the driver while none of ours runs.
#pragma once

#include <array>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "api.h"

namespace rankwise {

class Device;
class Event;
struct Launch;

struct Memory {
  Device& device;
  CUdeviceptr address;
  // The stream on which another library works on it.
  std::optional<CUstream> stream{};
  // Every later use waits for it. The scheduler's lock guards it.
  std::shared_ptr<Launch> lastKernel{};

  // Marks the work so far on `stream`, if it has one.
  void addPrerequisite(std::vector<Event>& events) const;
};

class Allocator {
 public:
  // Scratch and pinned memory stage calls.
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

  // The device must be current. No work may be pending on the memory when its last owner lets go,
  // which never blocks. Null if it would have to free some first, and may not wait for that.
  std::shared_ptr<Memory> allocate(Kind kind, size_t bytes, bool mayWait = true);

  // Frees the tensors' blocks that are over the cache's limit, unless it is busy.
  void trim() noexcept;
  // Frees all blocks, now or at the first `trim` that can.
  void emptyCache() noexcept;

 private:
  struct Block {
    CUdeviceptr address;
    // Whether it has been too small for a request, since it was last used.
    bool isOutgrown = false;
  };
  using Cache = std::multimap<size_t, Block>;

  Cache::node_type takeCached(Kind kind, size_t bytes, size_t mostBytes);
  size_t sizeToAllocate(Kind kind, size_t bytes);
  CUresult fromDriver(Kind kind, size_t bytes, CUdeviceptr& address);
  void toDriver(const std::array<Cache, 3>& blocks) noexcept;

  Device& device_;
  // Never held during a call of the driver.
  std::mutex mutex_;
  std::array<Cache, 3> cached_;
  size_t cachedTensorBytes_ = 0;
  int busy_ = 0;
  bool mustEmpty_ = false;
  bool isTrimming_ = false;
  std::condition_variable trimmed_;
};

}  // namespace rankwise
