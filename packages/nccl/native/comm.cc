// The life of a non-blocking NCCL communicator.
#include "comm.h"

#include <algorithm>
#include <stdexcept>

namespace rankwise {

bool pollNccl(ncclComm_t comm) {
  ncclResult_t state;
  CHECKED(nccl, ncclCommGetAsyncError, comm, &state);
  checkOnComm(state);
  return state == ncclInProgress;
}

void awaitNccl(std::span<const ncclComm_t> comms, const std::atomic<bool>& stop) {
  // Communicators that share NCCL's thread cannot be aborted one by one while it runs. Only links
  // share it, and being connected they never keep it waiting for a peer.
  const auto limit = std::chrono::seconds(comms.size() > 1 ? 5 : 0);
  const auto start = Clock::now();
  for (const Backoff backoff; std::ranges::any_of(comms, pollNccl); backoff.pause()) {
    if (stop && Clock::now() - start >= limit) throw Stopped{};
  }
  // Older versions join that thread, and free the caller's group state, only at the next call on
  // the same communicator. This thread's next call may be on another.
  for (const ncclComm_t comm : comms) {
    int size;
    CHECKED_ON_COMM(ncclCommCount, comm, &size);
  }
}

Comm::~Comm() {
  abort();
  thread_.join();
  if (predecessorCleanup_.joinable()) predecessorCleanup_.join();
}

bool Comm::isReady() const {
  const State state = state_;
  if (state == State::kFailed) std::rethrow_exception(error_);
  return state == State::kReady;
}

void Comm::abort() {
  aborting_ = true;
  bell_.ring();
}

void Comm::run(Setup setup) {
  std::optional<Allocator::Busy> busy(device_.allocator());
  try {
    device_.makeCurrent();
    stream_.emplace();
    createCommunicator(setup);
    if (setup.isLink) connectLink(setup.rank);
    if (setup.predecessor) {
      predecessorCleanup_ =
          std::thread([last = std::move(setup.predecessor)]() mutable { last.reset(); });
    }
    busy.reset();
    state_ = State::kReady;
  } catch (...) {
    error_ = std::current_exception();
    state_ = State::kFailed;
  }
  changed_.ring();
  bell_.await([&] { return aborting_.load(); });
  // First, since NCCL's thread writes `comm_` when a shrink ends, also by this abort.
  if (setup.predecessor) setup.predecessor->abort();
  const bool isKept =
      setup.revoked && setup.revoked->receive(state_ == State::kReady ? comm_ : nullptr);
  // Also in good health: ncclCommDestroy waits for the host's other ranks to call it, with no way
  // out. By then the group's members have confirmed that nothing is on its way.
  if (comm_ && !isKept) nccl.ncclCommAbort(comm_);
  for (const Backoff backoff; stream_ && stream_->isBusy();) backoff.pause();
  aborted_ = true;
}

void Comm::createCommunicator(Setup& setup) {
  ncclConfig_t config;
  // A blocking call that waits for a lost peer could not be aborted safely.
  config.blocking = 0;
  std::vector<int>& lost = setup.lostRanks;
  std::optional<bool> canShrink;
  if (!lost.empty()) canShrink = setup.predecessor && setup.predecessor->awaitUsable(aborting_);
  const auto decision = bootstrap_.agree(setup.rank, setup.size, canShrink, setup.send, aborting_);
  if (!decision.shrinks) {
    const ncclResult_t result =
        nccl.ncclCommInitRankConfig(&comm_, setup.size, decision.id, setup.rank, &config);
    // Once the communicator exists, the result may be its asynchronous error.
    if (comm_) {
      checkOnComm(result);
    } else {
      check(result, "ncclCommInitRankConfig");
    }
  } else {
    const ncclComm_t parent = setup.predecessor->comm();
    CHECKED_ON_COMM(ncclCommShrink, parent, lost.data(), lost.size(), &comm_, &config,
                    NCCL_SHRINK_DEFAULT);
    awaitNccl({&parent, 1}, aborting_);
    if (!comm_) throw std::runtime_error("ncclCommShrink gave no communicator");
  }
  awaitNccl({&comm_, 1}, aborting_);
}

// NCCL connects at the first transfer and launches nothing of a group until all in it are
// connected, so that a batch would wait for its slowest peer to make a call.
void Comm::connectLink(int rank) {
  warmUpByte_ = device_.allocator().allocate(Allocator::kScratch, 1);
  void* byte = reinterpret_cast<void*>(warmUpByte_->address);
  if (rank == 0) {
    CHECKED_ON_COMM(ncclSend, byte, 1, ncclUint8, 1, comm_, *stream_);
  } else {
    CHECKED_ON_COMM(ncclRecv, byte, 1, ncclUint8, 0, comm_, *stream_);
  }
  awaitNccl({&comm_, 1}, aborting_);
  for (const Backoff backoff; stream_->isBusy(); backoff.pause()) {
    pollNccl(comm_);
    if (aborting_) throw Stopped{};
  }
}

}  // namespace rankwise
