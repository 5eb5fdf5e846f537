// NCCL's kernels cannot run here, so each real communicator has a shadow on which the doubles'
// kernels move its data.
#pragma once

#include <future>
#include <memory>
#include <mutex>
#include <thread>

#include "kernels.h"

namespace host {

using namespace doubles;

// With this, a launch does nothing at all, and what is left to time is host code.
inline const bool kernelsAreEmpty = numberFromEnvironment("SHIM_EMPTY_KERNELS", 0);

struct Shadow;
using ShadowPtr = std::shared_ptr<Shadow>;

struct Shadow {
  // The same on all ranks.
  std::string name;
  int rank = 0, size = 0;
  Network network;
  std::shared_future<bool> hasJoined;
  std::atomic<ncclResult_t> kernelError = ncclSuccess;
  // The bits of each PreMulSum's factor.
  std::map<ncclRedOp_t, uint64_t> factors;
  int splits = 0;

  // What a split or shrink is making, and where NCCL will write its handle.
  struct Child {
    ShadowPtr shadow;
    ncclComm_t* handle;
  } child{};
  // The child's call is a non-blocking one that has not been seen to end.
  std::atomic<bool> awaitsChild = false;

  static ShadowPtr named(const std::string& text) {
    const auto shadow = std::make_shared<Shadow>();
    shadow->name = "nccl-host-" + std::to_string(std::hash<std::string>{}(text));
    return shadow;
  }

  // In the background, since a non-blocking call must not wait for peers.
  static void join(const ShadowPtr& shadow, int rank, int size) {
    shadow->rank = rank;
    shadow->size = size;
    if (kernelsAreEmpty) return;
    std::packaged_task<bool()> joining([weak = std::weak_ptr(shadow)] {
      const ShadowPtr self = weak.lock();
      try {
        if (self) self->network.join(self->name, self->rank, self->size);
        return self != nullptr;
      } catch (const Interrupted&) {
        return false;
      }
    });
    shadow->hasJoined = joining.get_future();
    std::thread(std::move(joining)).detach();
  }

  void runKernel(const std::vector<Task>& tasks) {
    static Counter& kernels = counterNamed("ncclKernel");
    if (!kernelError) kernelError = ncclResult_t{kernels.countCall()};
    try {
      if (!kernelError && hasJoined.get()) return runTasks(tasks, network, rank, size);
    } catch (const Interrupted& interrupted) {
      if (interrupted.byPeer && injected("ncclGarbage")) return;
    }
    // Over NVLink a lost peer gives no error, and the kernel spins until it is aborted.
    network.awaitAbort();
  }
};

class Shadows {
 public:
  void add(ncclComm_t comm, ShadowPtr shadow) {
    count("communicators");
    const std::lock_guard lock(mutex_);
    shadows_[comm] = std::move(shadow);
  }

  ShadowPtr of(ncclComm_t comm) {
    const std::lock_guard lock(mutex_);
    const auto found = shadows_.find(comm);
    if (found == shadows_.end()) violation("that is not a communicator");
    return found->second;
  }

  void remove(ncclComm_t comm) {
    const std::lock_guard lock(mutex_);
    shadows_.erase(comm);
  }

 private:
  std::mutex mutex_;
  std::map<ncclComm_t, ShadowPtr> shadows_;
};

// Never destroyed, since other threads may be inside NCCL as the process exits.
inline Shadows& shadows = *new Shadows;

}  // namespace host
