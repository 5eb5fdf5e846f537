// An NCCL communicator that can be aborted while a thread is blocked in it.
//
// A non-blocking communicator starts a thread for every call, so these are blocking. Aborting one
// frees it under the thread that waits in it, unless the abort is inside an NCCL group: then it
// only raises the flags that end all waits, and frees at the group's end. NCCL before 2.22 has no
// such abort, but also starts no thread for a connected call, so there they are non-blocking.
#pragma once

#include <span>

#include "device.h"
#include "waiting.h"

namespace rankwise {

class NcclComm {
 public:
  // A thread's turn inside NCCL. Like all that waits here, it throws `Stopped` after an abort.
  class Use {
   public:
    explicit Use(NcclComm& comm, bool evenIfRevoked = false);

    operator ncclComm_t() const { return comm_.handle(); }
    // Waits until the call just made is no longer in progress, and throws the communicator's error.
    void complete();

   private:
    NcclComm& comm_;
    std::unique_lock<std::timed_mutex> lock_;
  };

  explicit NcclComm(Device& device) : device_(device) {}
  // It can block as `abort` does, so the last owner must be a thread that nothing waits for.
  ~NcclComm() { abort(); }

  // The ways to make it. If a shrink fails, `parent` must be aborted before this is.
  void init(int rank, int size, const ncclUniqueId& id, std::optional<int> mostBlocks);
  void shrink(NcclComm& parent, std::vector<int> lostRanks);
  void adopt(NcclComm& other);

  std::shared_ptr<NcclComm> split(int color, int key);
  bool isAt(int rank, int size);
  // Throws its asynchronous error. False if it cannot tell now, since another thread is inside.
  bool check();
  // Ends its kernels but leaves it fit for `shrink`, if it can.
  bool revoke() noexcept;
  // Ends its kernels and calls at once. Then it frees memory, which waits for all other kernels.
  void abort() noexcept;

 private:
  ncclComm_t handle() const { return __atomic_load_n(&handle_, __ATOMIC_ACQUIRE); }
  void setHandle(ncclComm_t handle) { __atomic_store_n(&handle_, handle, __ATOMIC_RELEASE); }
  bool isInProgress();
  template <typename Derive>
  void derive(Use& parent, Derive call);

  Device& device_;
  // No std::atomic, since NCCL writes it.
  ncclComm_t handle_ = nullptr;
  std::timed_mutex inside_;
  std::mutex aborting_;
  std::atomic<bool> isAborted_ = false;
  bool isRevoked_ = false;
  // Of a split that has not succeeded. NCCL writes to it when this one is aborted or revoked.
  std::shared_ptr<NcclComm> child_;
};

}  // namespace rankwise
