// The calls that NCCL has been given and has not launched yet. Its launch then runs them.
#pragma once

#include <algorithm>
#include <optional>

#include "shadow.h"

namespace host {

// One thread's calls on one communicator, within a group.
struct Batch {
  std::thread::id caller;
  ShadowPtr shadow;
  CUstream stream;
  std::vector<Task> tasks;
};

class Batches {
 public:
  void add(const ShadowPtr& shadow, CUstream stream, const Task& task) {
    isCaller_ = true;
    const std::lock_guard lock(mutex_);
    auto batch = std::ranges::find(batches_, shadow, &Batch::shadow);
    if (batch == batches_.end())
      batch = batches_.insert(batch, {std::this_thread::get_id(), shadow, stream, {}});
    if (batch->stream != stream) violation("a shadow takes one stream per communicator and group");
    batch->tasks.push_back(task);
  }

  // A group too large for one kernel has more launches, which find nothing left.
  std::optional<Batch> take(CUstream stream) {
    const std::lock_guard lock(mutex_);
    // A non-blocking group is launched by a thread of NCCL's own.
    const auto batch = std::ranges::find_if(batches_, [&](const Batch& batch) {
      return batch.stream == stream && (!isCaller_ || batch.caller == std::this_thread::get_id());
    });
    if (batch == batches_.end()) return std::nullopt;
    Batch taken = std::move(*batch);
    batches_.erase(batch);
    return taken;
  }

  // Forgets what NCCL will not launch: a group that failed, or that needed no kernel.
  template <typename Predicate>
  void dropIf(Predicate predicate) {
    const std::lock_guard lock(mutex_);
    std::erase_if(batches_, predicate);
  }

 private:
  static inline thread_local bool isCaller_ = false;
  std::mutex mutex_;
  std::vector<Batch> batches_;
};

inline Batches& batches = *new Batches;

}  // namespace host
