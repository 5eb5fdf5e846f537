// A failed group's communicator for collectives, kept so that its survivors can shrink it.
#pragma once

#include <atomic>

#include "device.h"

namespace rankwise {

class RevokedComm {
 public:
  explicit RevokedComm(Device& device) : device_(device) {}
  // It can block as `abort` does, so the last owner must be a thread that nothing waits for.
  ~RevokedComm() { abort(); }

  // Asks the `Comm` for its handle, if this NCCL can end its kernels and still shrink it.
  void request();
  // The `Comm`'s answer, which is null if it was never ready. If true, the kernels have ended and
  // this has taken the handle over.
  bool receive(ncclComm_t comm);

  // Waits for that answer, if it was asked for.
  bool awaitUsable(const std::atomic<bool>& stop) const;
  ncclComm_t comm() const { return comm_; }
  // Also ends a shrink that is in progress. It waits for all of the device's kernels.
  void abort() noexcept;

 private:
  enum class State { kNone, kAwaited, kUsable };

  Device& device_;
  std::atomic<State> state_ = State::kNone;
  std::atomic<ncclComm_t> comm_ = nullptr;
};

}  // namespace rankwise
