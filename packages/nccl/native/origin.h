// A communicator that a new group can have without a new id, once another thread has provided it.
#pragma once

#include <future>

#include "nccl_comm.h"

namespace rankwise {

struct Origin {
  bool isKnownWithin(Clock::duration limit) const {
    return !comm.valid() || comm.wait_for(limit) == std::future_status::ready;
  }

  // Waits until it is known. Null if there is none.
  std::shared_ptr<NcclComm> get() const try {
    return comm.valid() ? comm.get() : nullptr;
  } catch (const std::future_error&) {
    // Its promise was dropped.
    return nullptr;
  }

  // Whoever gives it up must call this, or its freeing could fall to the provider's thread. That
  // would then wait for kernels that wait for its next launch.
  void discard() const {
    if (const auto provided = get()) provided->abort();
  }

  std::shared_future<std::shared_ptr<NcclComm>> comm;
  // With any, `comm` is a failed group's, to be shrunk. Otherwise it was split off for this group.
  std::vector<int> lostRanks;
};

}  // namespace rankwise
