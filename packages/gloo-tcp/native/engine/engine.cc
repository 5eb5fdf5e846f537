// The engine's life, its groups, and the progress loop that both of its threads run.
#include "engine/engine.h"

#include "engine/validate.h"

namespace rankwise {
namespace {

/// Rounded up.
int ranks_per_core(const Config& config) {
  return (config.ranks_on_host() - 1) / std::max(config.cores_on_host, 1) + 1;
}

}  // namespace

Engine::Engine(Config config, Listener listener, std::function<void()> notify)
    : config_(std::move(config)),
      // Spinning helps only if the awaited rank is running meanwhile.
      spin_(ranks_per_core(config_) == 1 ? Duration(tuning::kSpin) : Duration::zero()),
      // Under a quota, waiting awake spends time that the awaited rank needs.
      callers_idle_(config_.is_throttled ? Duration(tuning::kBackgroundIdle) : tuning::kCallerIdle),
      notify_(std::move(notify)),
      yielder_(ranks_per_core(config_)),
      events_([this] {
        events_pushed_++;
        if (!caller_takes_events_) notify_();
      }),
      network_(config_, clock_, std::move(listener), doorbell_, *this, supervisor_),
      runtime_{config_, network_, [this](Operation& operation) { end(operation); }},
      groups_(runtime_),
      supervisor_(config_, clock_, network_, groups_, events_),
      background_([this] { serve(); }) {
  if (!network_.ucx()) return;
  // UCX's library takes itself apart at exit, and would do so under the threads that poll it.
  at_exit_.emplace([this] {
    stop_background();
    const std::lock_guard lock(lock_);
    network_.close_ucx();
  });
}

Engine::~Engine() {
  at_exit_.reset();
  close_data_planes();
  delete released_.load();
  stop_background();
  const std::vector<Group*> open = groups_.all_open();
  for (Group* group : open) group->halt();
  if (open.empty()) supervisor_.detector().say_goodbye();
}

void Engine::stop_background() {
  {
    const std::lock_guard lock(lock_);
    if (std::exchange(stopping_, true)) return;
    doorbell_.ring();
  }
  background_.join();
}

// A data plane's threads use the calls' memory, and its abort has to wait for the others to halt.
void Engine::close_data_planes() {
  std::unique_lock lock(lock_);
  std::list<Operation> closes;
  for (Group* group : groups_.all_open()) {
    if (!group->data_plane()) continue;
    supervisor_.fail(*group, peer_lost(Loss::kRank, {config_.rank},
                                       config_.name(config_.rank) + " " + kExitedEarly));
    if (std::exchange(group->close_submitted, true)) continue;
    rankwise_call record{};
    record.record_size = sizeof record;
    record.group = group->id();
    closes.emplace_back().load(record);
    closes_.push_back(&closes.back());
  }
  for (doorbell_.ring(); supervisor_.has_data_planes(); sweep_for_others()) {
    lock.unlock();
    scheduler::sleep_for(tuning::kNap);
    lock.lock();
  }
}

void Engine::open_group(GroupId id, std::vector<int> members) {
  const std::lock_guard lock(lock_);
  Group* const group = groups_.find(id);
  require(group && !group->is_open(), "a group's id was used twice");
  group->open(std::move(members));
  supervisor_.on_opened(*group);
}

Group& Engine::open_group(GroupId id) {
  Group* const group = groups_.find(id);
  require(group && group->is_open(), "the group is not open");
  return *group;
}

void Engine::attach(GroupId id, const rankwise_data_plane& hooks) {
  const std::lock_guard lock(lock_);
  Group& group = open_group(id);
  require(!group.data_plane(), "the group has a data plane already");
  supervisor_.attach(group, hooks, [this](bool is_job) {
    has_reports_ = true;
    // A caller that stops driving with a job pending wakes the background thread itself.
    if (!is_job || !caller_is_driving_) doorbell_.ring();
  });
  doorbell_.ring();
}

void Engine::set_label(uint16_t number, std::string_view text) {
  auto label = std::make_shared<const Label>(text);
  const std::lock_guard lock(lock_);
  labels_.resize(std::max<size_t>(labels_.size(), number + 1));
  labels_[number].swap(label);
}

bool Engine::sweep(bool thorough) {
  if (has_reports_.load(std::memory_order_relaxed)) [[unlikely]] {
    has_reports_ = false;
    supervisor_.take_reports();
  }
  bool moved = run_ready();
  if (ucx::Worker* const ucx = network_.ucx()) moved |= ucx->progress();
  const std::vector<Peer*>& peers = network_.peers();
  for (size_t i = 0; i < peers.size(); i++) {
    Link& link = peers[i]->link;
    if (!link.transport() || network_.state(link.peer()) != PeerState::kPresent) continue;
    if (!thorough && link.awaited == 0 && !link.transport()->cheap_to_poll()) continue;
    if (link.progress()) {
      moved = true;
      run_ready();
    }
  }
  settle();
  return moved;
}

// Only what is ready now: a task that pauses has to let the links have their turn.
bool Engine::run_ready() {
  if (runtime_.ready.empty()) return false;
  for (size_t left = runtime_.ready.size(); left > 0; left--) {
    const auto [coroutine, group, operation] = runtime_.ready.front();
    runtime_.ready.pop_front();
    group->resume(coroutine, *operation);
  }
  return true;
}

[[gnu::cold, gnu::noinline]] void Engine::forward_fault_reports() {
  for (auto& report : std::exchange(runtime_.fault_reports, {}))
    supervisor_.on_fault(std::move(report));
  doorbell_.ring();
}

[[gnu::cold, gnu::noinline]] void Engine::close_what_can_be() {
  std::erase_if(closes_, [this](Operation* operation) {
    const Call& call = operation->call();
    if (Group* const group = groups_.find(call.group)) {
      if (!group->try_close(from_milliseconds(call.timeout_ms))) return false;
      operation->set_verdict(group->failure());
      supervisor_.on_closed(*group);
      groups_.close(call.group);
    }
    if (supervisor_.has_data_plane(call.group)) return false;
    end(*operation);
    return true;
  });
}

[[gnu::cold, gnu::noinline]] void Engine::fail_everything(const std::exception& error) {
  const Failure failure{FailureCode::kBackend,
                        {config_.rank},
                        "the engine of " + config_.name(config_.rank) + " failed: " + error.what()};
  for (Group* group : groups_.all_open()) supervisor_.fail(*group, failure);
  settle();
}

void Engine::end(Operation& operation) {
  const Method method = operation.envelope.method;
  if (method == Method::kConnect) supervisor_.detector().expect_everyone();
  if (!operation.detached) {
    operation.ended = true;
    return;
  }
  detached_--;
  if (&operation == last_detached_) last_detached_ = nullptr;
  if (background_.is_current()) {
    predictor_.on_finished_in_background();
    if (!has(method, kInternal))
      open_group(operation.call().group).statistics().calls_finished_in_background++;
  }
  events_.push({.kind = RANKWISE_EVENT_ENDED, .operation = &operation});
}

void Engine::fail(GroupId id, const Failure& failure) {
  const std::lock_guard lock(lock_);
  if (!groups_.find(id)) return;
  supervisor_.fail(open_group(id), failure);
  settle();
  doorbell_.ring();
}

void Engine::send_recovery(GroupId id, int rank, std::string bytes) {
  const std::lock_guard lock(lock_);
  require(open_group(id).contains(rank), "the rank is no member of the group");
  network_.tell(rank, notices::encode(notices::Recovery{id, std::move(bytes)}));
}

void Engine::announce_exit() {
  const std::lock_guard lock(lock_);
  flood(network_, config_.rank, notices::Exiting{});
}

rankwise_statistics Engine::statistics(GroupId id) {
  const std::lock_guard lock(lock_);
  Group& group = open_group(id);
  rankwise_statistics all = group.statistics();
  all.size = sizeof all;
  for (const Peer* peer : network_.peers()) {
    if (peer->rank == config_.rank || !group.contains(peer->rank)) continue;
    all.shared_memory_peers += peer->link.medium() == Medium::kSharedMemory;
    all.tcp_peers += peer->link.medium() == Medium::kTcp;
    all.ucx_peers += peer->link.medium() == Medium::kUcx;
    all.messages_sent += peer->link.messages_sent;
    all.offers_sent += peer->link.offers_sent;
    all.offers_pulled += peer->link.offers_pulled;
    all.offers_streamed += peer->link.offers_streamed;
  }
  return all;
}

Transfer* Engine::on_message(Link& link, const Announcement& message) {
  Group* const group = groups_.find(message.group);
  return group ? group->on_message(link, message) : nullptr;
}

void Engine::on_leave(Link& link, GroupId id, uint64_t collectives, uint64_t last_job) {
  Group* const group = groups_.find(id);
  if (!group) return link.notify(FrameType::kDelivered, id, true);
  group->on_leave(link.peer(), collectives, last_job);
  if (link.peer() != config_.rank)
    events_.push({.kind = RANKWISE_EVENT_LEFT, .group = id, .rank = link.peer()});
}

void Engine::on_delivered(Link& link, GroupId id, bool received) {
  if (Group* const group = groups_.find(id)) group->closing().on_delivered(link.peer(), received);
}

void Engine::wake(Link& link) { network_.tell(link.peer(), notices::encode(notices::Wake{})); }

}  // namespace rankwise
