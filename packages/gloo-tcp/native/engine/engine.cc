// The engine's life, its groups, and the progress loop that both of its threads run.
#include "engine/engine.h"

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
      notify_(std::move(notify)),
      yielder_(ranks_per_core(config_)),
      events_([this] {
        events_pushed_++;
        if (!caller_takes_events_) notify_();
      }),
      network_(config_, std::move(listener), doorbell_, *this, supervisor_),
      runtime_{config_, network_, [this](Operation& operation) { end(operation); }},
      groups_(runtime_),
      supervisor_(config_, network_, groups_, events_),
      background_([this] { serve(); }) {}

Engine::~Engine() {
  {
    const std::lock_guard lock(lock_);
    stopping_ = true;
    doorbell_.ring();
  }
  background_.join();
  const std::vector<Group*> open = groups_.all_open();
  for (Group* group : open) group->halt();
  if (!open.empty()) return;
  flood(network_, config_.rank, notices::Goodbye{});
  network_.hang_up();
}

void Engine::open_group(GroupId id, std::vector<int> members) {
  const std::lock_guard lock(lock_);
  Group* const group = groups_.find(id);
  if (!group || group->is_open()) throw std::logic_error("a group's id was used twice");
  group->open(std::move(members));
  supervisor_.on_opened(*group);
}

Group& Engine::open_group(GroupId id) {
  Group* const group = groups_.find(id);
  if (!group || !group->is_open()) throw std::logic_error("the group is not open");
  return *group;
}

bool Engine::sweep(bool thorough) {
  bool moved = run_ready();
  const std::vector<Peer*>& peers = network_.peers();
  for (size_t i = 0; i < peers.size(); i++) {
    Link& link = peers[i]->link;
    if (!link.transport() || network_.fate(link.peer()) != Fate::kPresent) continue;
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

[[gnu::cold, gnu::noinline]] void Engine::take_up_complaints() {
  for (auto& [id, complaint] : std::exchange(runtime_.complaints, {}))
    supervisor_.take_up(id, std::move(complaint));
  doorbell_.ring();
}

[[gnu::cold, gnu::noinline]] void Engine::close_what_can_be() {
  std::erase_if(closes_, [this](Operation* operation) {
    Group& group = open_group(operation->call().group);
    if (!group.try_leave()) return false;
    operation->failure = group.failure();
    supervisor_.on_closed(group);
    groups_.close(group.id());
    end(*operation);
    return true;
  });
}

[[gnu::cold, gnu::noinline]] void Engine::fail_everything(const std::exception& error) {
  const Failure failure{FailureCode::kBackend,
                        {config_.rank},
                        "the engine of " + config_.name(config_.rank) + " failed: " + error.what()};
  for (Group* group : groups_.all_open()) supervisor_.fail(group->id(), failure);
  settle();
}

void Engine::end(Operation& operation) {
  const Method method = operation.envelope().method;
  if (method == Method::kConnect) supervisor_.liveness().expect_everyone();
  if (!operation.detached) {
    operation.ended = true;
    return;
  }
  detached_--;
  if (&operation == last_detached_) last_detached_ = nullptr;
  if (std::this_thread::get_id() == background_.get_id()) {
    predictor_.on_finished_in_background();
    if (!has(method, kInternal)) open_group(operation.call().group).counts().by_background_thread++;
  }
  events_.push({.kind = Event::Kind::kEnded, .operation = &operation});
}

void Engine::skip(GroupId id, uint64_t sequence, std::string_view reason) {
  const std::lock_guard lock(lock_);
  open_group(id).skip(sequence, reason);
  settle();
}

void Engine::fail(GroupId id, const Failure& failure) {
  const std::lock_guard lock(lock_);
  if (!groups_.find(id)) return;
  supervisor_.fail(id, failure);
  settle();
}

void Engine::parley(GroupId id, int rank, std::string bytes) {
  const std::lock_guard lock(lock_);
  network_.tell(rank, notices::encode(notices::Parley{id, std::move(bytes)}));
}

void Engine::announce_exit() {
  const std::lock_guard lock(lock_);
  flood(network_, config_.rank, notices::Exiting{});
}

std::vector<Engine::Connection> Engine::connections() {
  const std::lock_guard lock(lock_);
  std::vector<Connection> made;
  for (const Peer* peer : network_.peers()) {
    const Link& link = peer->link;
    if (link.medium() != Medium::kNone && peer->rank != config_.rank)
      made.push_back({peer->rank, link.medium(), link.messages_sent});
  }
  return made;
}

CallCounts Engine::counts(GroupId id) {
  const std::lock_guard lock(lock_);
  return open_group(id).counts();
}

Transfer* Engine::on_message(Link& link, const Announcement& message) {
  Group* const group = groups_.find(message.group);
  return group ? group->on_message(link, message) : nullptr;
}

void Engine::on_leave(Link& link, GroupId id, uint64_t collectives) {
  Group* const group = groups_.find(id);
  if (!group) return link.notify(FrameType::kDelivered, id, true);
  group->on_leave(link, collectives);
  if (link.peer() != config_.rank)
    events_.push({.kind = Event::Kind::kLeftGroup, .group = id, .rank = link.peer()});
}

void Engine::on_delivered(Link& link, GroupId id, bool received) {
  if (Group* const group = groups_.find(id))
    group->departures().on_delivered(link.peer(), received);
}

void Engine::wake(Link& link) { network_.tell(link.peer(), notices::encode(notices::Heartbeat{})); }

}  // namespace rankwise
