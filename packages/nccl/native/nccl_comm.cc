// How a communicator is made, asked for its error, and ended.
#include "nccl_comm.h"

namespace rankwise {
namespace {

// Far longer than a launch that waits for nothing stays inside NCCL.
constexpr auto kStuckAfter = std::chrono::milliseconds(20);

// NCCL_COMM_BLOCKING overrides what a configuration asks for, so this is learnt from the calls.
std::atomic<bool> areNonBlocking = false;

bool hasGroupedAbort() { return nccl.version >= 22200; }

ncclConfig_t configuration() {
  ncclConfig_t config;
  config.blocking = hasGroupedAbort();
  return config;
}

}  // namespace

// An abort stays inside while it frees, which waits for other groups' kernels.
NcclComm::Use::Use(NcclComm& comm, bool evenIfRevoked)
    : comm_(comm), lock_(comm.inside_, std::try_to_lock) {
  while (!lock_ && !comm_.isAborted_) (void)lock_.try_lock_for(std::chrono::milliseconds(1));
  if (comm_.isAborted_ || (comm_.isRevoked_ && !evenIfRevoked)) throw Stopped{};
}

void NcclComm::Use::complete() {
  if (!areNonBlocking) return;
  for (const Backoff backoff; comm_.isInProgress(); backoff.pause()) {
    if (!comm_.isAborted_) continue;
    // NCCL's own thread may go on launching until the abort is over.
    lock_.unlock();
    comm_.abort();
    throw Stopped{};
  }
  // Older versions join that thread, and free the caller's group state, only at the next call on
  // the same communicator. This thread's next call may be on another.
  int size;
  CHECKED_ON_COMM(ncclCommCount, *this, &size);
}

bool NcclComm::isInProgress() {
  ncclResult_t state;
  CHECKED(nccl, ncclCommGetAsyncError, handle(), &state);
  checkOnComm(state);
  return state == ncclInProgress;
}

// In a group, so that an abort has the handle before this waits for the other ranks.
void NcclComm::init(int rank, int size, const ncclUniqueId& id, std::optional<int> mostBlocks) {
  ncclConfig_t config = configuration();
  if (mostBlocks) std::tie(config.minCTAs, config.maxCTAs) = std::pair(1, *mostBlocks);
  Use use(*this);
  ncclComm_t made = nullptr;
  CHECKED(nccl, ncclGroupStart);
  const ncclResult_t started = nccl.ncclCommInitRankConfig(&made, size, id, rank, &config);
  setHandle(made);
  const ncclResult_t ended = nccl.ncclGroupEnd();
  if (!made) rankwise::check(started, "ncclCommInitRankConfig");
  checkOnComm(started);
  checkOnComm(ended);
  if (ended == ncclInProgress) areNonBlocking = true;
  use.complete();
}

// It is the parent that is in progress, and NCCL writes the handle at the end, even of a failure.
template <typename Derive>
void NcclComm::derive(Use& parent, Derive call) {
  Use own(*this);
  ncclConfig_t config = configuration();
  call(parent, config);
  parent.complete();
  if (handle()) own.complete();
}

std::shared_ptr<NcclComm> NcclComm::split(int color, int key) {
  Use use(*this);
  child_ = std::make_shared<NcclComm>(device_);
  child_->derive(use, [&](ncclComm_t from, ncclConfig_t& config) {
    CHECKED_ON_COMM(ncclCommSplit, from, color, key, &child_->handle_, &config);
  });
  return std::move(child_);
}

void NcclComm::shrink(NcclComm& parent, std::vector<int> lostRanks) {
  Use use(parent, true);
  derive(use, [&](ncclComm_t from, ncclConfig_t& config) {
    CHECKED_ON_COMM(ncclCommShrink, from, lostRanks.data(), lostRanks.size(), &handle_, &config,
                    NCCL_SHRINK_DEFAULT);
  });
  if (!handle()) throw std::runtime_error("ncclCommShrink gave no communicator");
}

void NcclComm::adopt(NcclComm& other) {
  const Use own(*this), theirs(other);
  setHandle(other.handle());
  other.setHandle(nullptr);
}

bool NcclComm::isAt(int rank, int size) {
  const Use use(*this);
  int ownRank, ownSize;
  CHECKED_ON_COMM(ncclCommUserRank, use, &ownRank);
  CHECKED_ON_COMM(ncclCommCount, use, &ownSize);
  return ownRank == rank && ownSize == size;
}

bool NcclComm::check() {
  const std::unique_lock lock(inside_, std::try_to_lock);
  return lock && !isAborted_ && !isInProgress();
}

// NCCL refuses to shrink a communicator that has an error of its own.
bool NcclComm::revoke() noexcept {
  try {
    const Device::Scope scope(device_);
    const std::unique_lock lock(inside_, kStuckAfter);
    if (!nccl.ncclCommRevoke || !nccl.ncclCommShrink || !lock || child_ || isInProgress())
      return false;
    isRevoked_ = true;
    CHECKED_ON_COMM(ncclCommRevoke, handle(), NCCL_REVOKE_DEFAULT);
    for (const Backoff backoff; isInProgress();) backoff.pause();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

// Also in good health: ncclCommDestroy waits for the host's other ranks to call it, with no way
// out. By then the group's members have confirmed that nothing is on its way.
void NcclComm::abort() noexcept {
  isAborted_ = true;
  const std::lock_guard once(aborting_);
  try {
    const Device::Scope scope(device_);
    std::unique_lock lock(inside_, std::defer_lock);
    while (!lock.try_lock_for(kStuckAfter) && !(handle() && hasGroupedAbort())) continue;
    if (!handle()) return;
    if (lock) {
      nccl.ncclCommAbort(handle());
    } else {
      nccl.ncclGroupStart();
      nccl.ncclCommAbort(handle());
      lock.lock();
      nccl.ncclGroupEnd();
    }
    setHandle(nullptr);
  } catch (const std::exception&) {
    // The context is gone, and the communicator's memory with it.
  }
}

}  // namespace rankwise
