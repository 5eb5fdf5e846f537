// A communicator that a new group can have without a new id, once another thread has provided it.
#pragma once

#include <functional>
#include <future>

#include "nccl_comm.h"

namespace rankwise {

// Threads that free a group's splits. Its last owner waits for them.
class Cleanups {
 public:
  void start(std::function<void()> cleanup) {
    const std::lock_guard lock(mutex_);
    std::erase_if(threads_, [](const auto& thread) {
      return thread.wait_for(Clock::duration{}) == std::future_status::ready;
    });
    threads_.push_back(std::async(std::launch::async, std::move(cleanup)));
  }

 private:
  std::mutex mutex_;
  std::vector<std::future<void>> threads_;
};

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
    // A split can be stuck until its parent is aborted, which its child's close must not wait for.
    if (parentsCleanups && !isKnownWithin({}))
      return parentsCleanups->start([later = Origin{comm}] { later.discard(); });
    if (const auto provided = get()) provided->abort();
  }

  std::shared_future<std::shared_ptr<NcclComm>> comm;
  // With any, `comm` is a failed group's, to be shrunk. Otherwise it was split off for this group.
  std::vector<int> lostRanks{};
  std::shared_ptr<Cleanups> parentsCleanups{};
};

}  // namespace rankwise
