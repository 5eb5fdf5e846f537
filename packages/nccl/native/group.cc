// No hook blocks: each runs with the engine locked.
#include "group.h"

#include <cstring>
#include <stdexcept>
#include <utility>

namespace rankwise {
namespace {

// The numbering of src/plan/comm-ids.ts.
constexpr int kCollectiveComm = 0;
constexpr int linkTo(int peer) { return 2 * peer + 1; }
constexpr int linkFrom(int peer) { return 2 * peer + 2; }

}  // namespace

Group::Group(Device& device, int rank, int size)
    : device_(device),
      rank_(rank),
      size_(size),
      collectives_(device, true, std::bind_front(&Group::setupOf, this)),
      transfers_(device, false, std::bind_front(&Group::setupOf, this)) {}

template <auto kMethod, typename... Arguments>
void Group::hook(void* context, Arguments... arguments) noexcept {
  Group& group = *static_cast<Group*>(context);
  try {
    (group.*kMethod)(arguments...);
  } catch (const std::exception& error) {
    group.control_->failed(group.control_, error.what());
  }
}

rankwise_data_plane Group::hooks() {
  return {.size = sizeof(rankwise_data_plane),
          .checks_calls = true,
          .heartbeat_timeout_ms = 0,
          .name = "the NCCL backend",
          .context = this,
          .attach = hook<&Group::attach>,
          .start = hook<&Group::start>,
          .receive = hook<&Group::receive>,
          .halt = hook<&Group::halt>,
          .abort = hook<&Group::abort>,
          .close = hook<&Group::close>,
          .release = hook<&Group::release>};
}

uint32_t Group::prepare(std::shared_ptr<Job> job) {
  const std::lock_guard lock(mutex_);
  job->id = lastJob_ = lastJob_ % UINT32_MAX + 1;
  prepared_.swap(job);
  return lastJob_;
}

void Group::inherit(Group& predecessor, std::vector<int> lostRanks) {
  const std::scoped_lock lock(mutex_, predecessor.mutex_);
  inherited_ = std::move(predecessor.revoked_);
  lostRanks_ = std::move(lostRanks);
}

void Group::attach(rankwise_control* control) {
  control_ = collectives_.control = transfers_.control = control;
  self_ = shared_from_this();
}

void Group::start(uint32_t id) try {
  std::unique_lock lock(mutex_);
  if (!prepared_ || prepared_->id != id) throw std::logic_error("a job was not prepared");
  std::shared_ptr<Job> job = std::move(prepared_);
  lock.unlock();
  // Handed over, since its last owner may free memory, which waits for the device's kernels.
  Executor& executor = job->isCollective ? collectives_ : transfers_;
  executor.submit(std::move(job));
} catch (const std::exception& error) {
  // In this order, so that the job is not taken for a result.
  control_->failed(control_, error.what());
  control_->finished(control_, id);
}

void Group::receive(int32_t, const void* bytes, size_t count) {
  Bootstrap::Message message;
  if (count != sizeof message) throw std::runtime_error("a peer's message has the wrong size");
  std::memcpy(&message, bytes, count);
  (message.commId == kCollectiveComm ? collectives_ : transfers_).receive(message);
}

// Only after these two failures may the others go on without some rank, as NCCL's shrink needs.
void Group::halt(const rankwise_failure* failure) {
  const std::lock_guard lock(mutex_);
  if (revoked_ &&
      (failure->code == RANKWISE_ERR_PEER_LOST || failure->code == RANKWISE_ERR_TIMEOUT))
    revoked_->request();
}

void Group::abort() {
  collectives_.stop();
  transfers_.stop();
}

void Group::close() {
  abort();
  closer_ = std::thread([this] {
    collectives_.join();
    transfers_.join();
    std::unique_lock lock(mutex_);
    auto kept = std::tuple(std::move(revoked_), std::move(inherited_), std::move(prepared_));
    // Freeing these can wait for other groups' kernels.
    lock.unlock();
    kept = {};
    device_.allocator().dropStaging();
    control_->closed(control_);
  });
}

void Group::release() {
  closer_.join();
  const std::shared_ptr<Group> last = std::move(self_);
}

Comm::Setup Group::setupOf(int commId) {
  const auto send = [this](int member, int theirId, Bootstrap::Message message) {
    message.commId = theirId;
    control_->send(control_, member, &message, sizeof message);
  };
  if (commId == kCollectiveComm) {
    const std::lock_guard lock(mutex_);
    return {.rank = rank_,
            .size = size_,
            .send = [=](int to, auto message) { send(to, kCollectiveComm, message); },
            .lostRanks = lostRanks_,
            .predecessor = std::move(inherited_),
            .revoked = revoked_ = std::make_shared<RevokedComm>(device_)};
  }
  const int peer = (commId - 1) / 2;
  const bool sends = commId == linkTo(peer);
  const int theirId = sends ? linkFrom(rank_) : linkTo(rank_);
  return {.rank = sends ? 0 : 1,
          .size = 2,
          .send = [=](int, auto message) { send(peer, theirId, message); },
          .isLink = true};
}

}  // namespace rankwise
