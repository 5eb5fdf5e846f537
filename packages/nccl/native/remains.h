// A failed group's communicator for collectives, kept so that its survivors can shrink it.
#pragma once

#include <atomic>

#include "device.h"

namespace rankwise {

class Remains {
 public:
  enum class State { kNone, kAwaited, kUsable };

  explicit Remains(Device& device) : device_(device) {}
  // It can block as `abort` does, so the last owner must be a thread that nothing waits for.
  ~Remains() { abort(); }

  // Asks the lane for its communicator, if this NCCL can end its kernels and still shrink it.
  void request();
  // The lane's answer. If true, the communicator's kernels have ended and it is no longer the
  // lane's. `comm` is null if the lane was never ready.
  bool receive(ncclComm_t comm);

  State state() const { return state_; }
  ncclComm_t comm() const { return comm_; }
  // Also ends a shrink that is in progress. It waits for all of the device's kernels.
  void abort() noexcept;

 private:
  Device& device_;
  std::atomic<State> state_ = State::kNone;
  std::atomic<ncclComm_t> comm_ = nullptr;
};

}  // namespace rankwise
