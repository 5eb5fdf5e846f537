// Revokes a communicator, which unlike an abort leaves it fit for ncclCommShrink.
#include "revoked_comm.h"

#include "comm.h"

namespace rankwise {
namespace {

// NCCL refuses to shrink a communicator that has an error of its own.
bool revoke(ncclComm_t comm) {
  try {
    if (pollNccl(comm)) return false;
    CHECKED_ON_COMM(ncclCommRevoke, comm, NCCL_REVOKE_DEFAULT);
    awaitNccl({&comm, 1}, false);
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace

void RevokedComm::request() {
  if (nccl.ncclCommRevoke && nccl.ncclCommShrink) state_ = State::kAwaited;
}

bool RevokedComm::receive(ncclComm_t comm) {
  const bool isUsable = state_ == State::kAwaited && comm && revoke(comm);
  if (isUsable) comm_ = comm;
  state_ = isUsable ? State::kUsable : State::kNone;
  return isUsable;
}

bool RevokedComm::awaitUsable(const std::atomic<bool>& stop) const {
  for (const Backoff backoff; state_ == State::kAwaited; backoff.pause()) {
    if (stop) throw Stopped{};
  }
  return state_ == State::kUsable;
}

void RevokedComm::abort() noexcept {
  const ncclComm_t comm = comm_.exchange(nullptr);
  if (!comm) return;
  try {
    const Device::Scope scope(device_);
    nccl.ncclCommAbort(comm);
  } catch (const std::exception&) {
    // The context is gone, and the communicator's memory with it.
  }
}

}  // namespace rankwise
