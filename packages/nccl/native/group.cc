// A group's hooks, messages and end. Its collectives are in group_collectives.cc.
#include "group.h"

#include <cstring>
#include <stdexcept>
#include <utility>

namespace rankwise {
namespace {

template <typename Message>
Message decode(std::string_view bytes) {
  Message message;
  if (bytes.size() != sizeof message)
    throw std::runtime_error("a peer's message has the wrong size");
  std::memcpy(&message, bytes.data(), bytes.size());
  return message;
}

}  // namespace

Group::Group(Device& device, int rank, int size) : device_(device), rank_(rank), size_(size) {}

template <auto kMethod, typename... Arguments>
void Group::hook(void* context, Arguments... arguments) noexcept {
  Group& group = *static_cast<Group*>(context);
  const Scheduler::Lock lock = group.scheduler().lock();
  try {
    (group.*kMethod)(arguments...);
  } catch (const std::exception& error) {
    group.fail(error.what());
  }
}

rankwise_data_plane Group::hooks() {
  static constexpr auto self = [](void* context) { return static_cast<Group*>(context); };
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
          .release = [](void* group) { self(group)->release(); },
          .progress = [](void* group, int32_t isLast) { self(group)->progress(isLast); },
          .needs = [](void* group, int32_t) -> int32_t { return self(group)->needs(); }};
}

uint32_t Group::prepare(std::shared_ptr<Job> job) {
  const Scheduler::Lock lock = scheduler().lock();
  job->id = lastJob_ = lastJob_ % UINT32_MAX + 1;
  prepared_.swap(job);
  return lastJob_;
}

void Group::inheritRevoked(Group& predecessor, std::vector<int> lostRanks) {
  const Scheduler::Lock lock = scheduler().lock();
  origin_ = {std::move(predecessor.revoked_.comm), std::move(lostRanks)};
}

void Group::attach(rankwise_control* control) {
  control_ = control;
  self_ = shared_from_this();
}

void Group::start(uint32_t id) {
  unreported_.insert(id);
  const std::shared_ptr<Job> job = std::move(prepared_);
  if (!job || job->id != id) throw std::logic_error("a job was not prepared");
  if (isStopped) return;
  job->isCollective() ? startCollective(job) : transfers_->start(job);
}

void Group::progress(bool isLast) { isLast ? scheduler().handOff() : scheduler().poll(); }

void Group::finishPart(Job& job) {
  if (--job.unfinished > 0 || isStopped) return;
  // An eager send keeps its job until the peer has room.
  job.memories.clear();
  job.stream.reset();
  unreported_.erase(job.id);
  control_->finished(control_, job.id);
}

void Group::fail(const std::string& error) {
  if (!std::exchange(isStopped, true)) control_->failed(control_, error.c_str());
}

bool Group::tend() try {
  const bool isWaiting = transfers_->advance();
  if (holdsLeaver_ && !(holdsLeaver_ = needsEveryMember())) control_->finished(control_, 0);
  return isWaiting || holdsLeaver_;
} catch (const std::exception& error) {
  fail(error.what());
  return false;
}

Comm& Group::groupComm() {
  if (groupComm_) return *groupComm_;
  const auto sendTo = [this](int to, const auto& message) {
    send(to, Topic::kGroupBootstrap, message);
  };
  groupComm_ = std::make_unique<Comm>(
      device_, *this,
      Comm::Setup{.rank = rank_, .size = size_, .send = sendTo, .origin = std::move(origin_)});
  if (hasLeaver_) groupComm_->bootstrap().callOff();
  return *groupComm_;
}

Comm& Group::pairComm(int peer) {
  const auto sendTo = [this, peer](int, const auto& message) {
    send(peer, Topic::kPairBootstrap, message);
  };
  const Comm::Setup setup{.rank = rank_ > peer, .size = 2, .send = sendTo, .isPair = true};
  return pairComms_.try_emplace(peer, device_, *this, setup).first->second;
}

Rendezvous::GroupComm::State Group::groupCommState() {
  using State = Rendezvous::GroupComm;
  if (hasLeaver_) return State::kGone;
  if (groupComm_ && groupComm_->isComing()) return State::kComing;
  if (!groupComm_ || !groupComm_->isReady()) return State::kAbsent;
  return begun_ == finished_ ? State::kFree : State::kBusy;
}

void Group::sendBytes(int member, Topic topic, std::string_view bytes) {
  const std::string message = std::string(1, static_cast<char>(topic)).append(bytes);
  control_->send(control_, member, message.data(), message.size());
}

void Group::receive(int32_t from, const void* bytes, size_t count) {
  if (isStopped || count == 0) return;
  const std::string_view message(static_cast<const char*>(bytes), count), body = message.substr(1);
  switch (static_cast<Topic>(message[0])) {
    case Topic::kGroupBootstrap:
      return groupComm().bootstrap().receive(decode<Bootstrap::Message>(body));
    case Topic::kPairBootstrap:
      return pairComm(from).bootstrap().receive(decode<Bootstrap::Message>(body));
    case Topic::kRendezvous:
      transfers_->onRendezvous(from, decode<Rendezvous::Message>(body));
      break;
    case Topic::kEager:
      transfers_->onEagerMessage(from, std::string(body));
      break;
    case Topic::kCredit:
      transfers_->onCredit(from, decode<uint64_t>(body));
      break;
  }
  scheduler().attend(*this);
  scheduler().wake();
}

// NCCL may route a transfer through any member of its communicator, and all take part in making
// one.
bool Group::needsEveryMember() {
  return transfers_->usesGroupComm() || unfinishedSplits_ > 0 ||
         (groupComm_ && groupComm_->isComing());
}

bool Group::needs() {
  const Scheduler::Lock lock = scheduler().lock();
  if (isStopped) return false;
  hasLeaver_ = true;
  if (groupComm_) groupComm_->bootstrap().callOff();
  if (!needsEveryMember()) return false;
  if (!std::exchange(holdsLeaver_, true)) {
    scheduler().attend(*this);
    scheduler().wake();
  }
  return true;
}

// Only after these two failures may the others go on without some rank, as NCCL's shrink needs.
void Group::halt(const rankwise_failure* failure) {
  if (failure->code == RANKWISE_ERR_PEER_LOST || failure->code == RANKWISE_ERR_TIMEOUT) {
    revoked_.comm = revoking_.emplace().get_future();
  }
}

// Each communicator ends on a thread of its own, since freeing one waits for the others' kernels.
// None of these threads has launched anything, so CUDA has blocked none of them.
void Group::abort() {
  if (aborter_.joinable()) return;
  isStopped = true;
  auto successor = std::exchange(revoking_, std::nullopt);
  if (groupComm_) groupComm_->abort(std::move(successor));
  for (auto& [peer, comm] : pairComms_) comm.abort(std::nullopt);
  aborter_ = std::thread(&Group::tearDown, this);
}

// Reports each job once nothing can touch its buffers. That need not wait for the freeing.
void Group::tearDown() {
  Scheduler::Lock lock = scheduler().lock();
  scheduler().cancel(*this);
  for (const Backoff backoff; inFlight > 0; lock.lock()) {
    lock.unlock();
    backoff.pause();
    scheduler().retireEnded();
  }
  transfers_.reset();
  for (const uint32_t job : std::exchange(unreported_, {})) control_->finished(control_, job);
  auto comms = std::tuple(std::move(groupComm_), std::move(pairComms_));
  lock.unlock();
  scheduler().wake();
}

void Group::close() {
  abort();
  closer_ = std::thread([this] {
    aborter_.join();
    {
      Scheduler::Lock lock = scheduler().lock();
      const Origin origin = std::move(origin_);
      const auto kept = std::tuple(std::move(revoked_), std::move(splits_), std::move(cleanups_),
                                   std::move(prepared_));
      // Freeing these can wait for other groups' kernels.
      lock.unlock();
      origin.discard();
    }
    device_.emptyCaches();
    control_->closed(control_);
  });
}

void Group::release() {
  closer_.join();
  const std::shared_ptr<Group> last = std::move(self_);
}

}  // namespace rankwise
