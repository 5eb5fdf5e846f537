// The owner's side of the engine. The progress loop and its thread are in engine_progress.cc.
#include "engine/engine.h"

namespace rankwise {
namespace {

/// Spinning helps only if the awaited rank is running meanwhile.
Duration spin_for(const Config& config) {
  return config.ranks_on_host() <= platform::usable_cores() ? Duration(tuning::kSpin)
                                                            : Duration::zero();
}

}  // namespace

Engine::Engine(Config config, Listener listener, std::function<void()> notify)
    : config_(std::move(config)),
      spin_(spin_for(config_)),
      events_(std::move(notify)),
      network_(config_, std::move(listener), doorbell_, *this, supervisor_),
      runtime_{config_, network_, [this](Operation& operation) { end(operation); }},
      groups_(runtime_),
      supervisor_(config_, network_, groups_, events_),
      background_([this] { serve(); }) {}

Engine::~Engine() {
  {
    const std::lock_guard lock(baton_);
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
  const std::lock_guard lock(baton_);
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

bool Engine::start(Operation& operation, bool blocking) {
  const std::lock_guard lock(baton_);
  Group& group = open_group(operation.call.group);
  operation.prepare();
  caller_was_here_ = true;
  if (pending_ == 0) {
    Patience patience(callers_spin(),
                      blocking ? tuning::kShortcutPatience : tuning::kInlinePatience);
    const bool done = group.try_shortcut(operation, patience, baton_);
    if (patience.has_yielded()) make_room();
    if (done) return true;
  }
  pending_++;
  try {
    if (operation.call.method == Method::kClose) {
      closes_.push_back(&operation);
    } else {
      group.submit(operation);
    }
    if (operation.ended && runtime_.complaints.empty()) return true;
    if (blocking) {
      drive(operation, tuning::kCallerPatience, true);
    } else if (operation.call.bytes() <= tuning::kInlineBytes) {
      const Duration patience = inline_patience();
      drive(operation, patience, false);
      if (patience == tuning::kLongInlinePatience) {
        long_wait_backoff_ = operation.ended ? 0 : std::min(2 * long_wait_backoff_ + 1, 63u);
        long_waits_to_skip_ = long_wait_backoff_;
      }
    }
    settle();
  } catch (const std::exception& error) {
    fail_everything(error);
  }
  if (!operation.ended) {
    operation.detached = true;
    hand_over(operation);
  }
  return !operation.detached;
}

// Two ranks that each give up just before the other is back from its background thread would take
// that detour on every call. So a lone call waits longer, unless that has lately been in vain.
Duration Engine::inline_patience() {
  if (pending_ > 1) return tuning::kInlinePatience;
  if (long_waits_to_skip_ == 0) return tuning::kLongInlinePatience;
  long_waits_to_skip_--;
  return tuning::kInlinePatience;
}

bool Engine::wait(Operation& operation, Duration limit, bool lend_a_hand) {
  if (lend_a_hand) {
    const std::lock_guard lock(baton_);
    caller_was_here_ = true;
    try {
      drive(operation, tuning::kCallerPatience, true);
    } catch (const std::exception& error) {
      fail_everything(error);
    }
    if (operation.ended) return true;
    hand_over(operation);
  }
  return events_.wait_for_end(operation, limit);
}

void Engine::step_back() {
  const std::lock_guard lock(baton_);
  caller_was_here_ = false;
  if (pending_ > 0 && background_napping_) doorbell_.ring();
}

void Engine::drive(const Operation& operation, Duration limit, bool renewable) {
  constexpr unsigned kThoroughEvery = 8;
  callers_operation_ = &operation;
  Patience patience(callers_spin(), limit);
  while (!operation.ended) {
    const bool moved = sweep(++rounds_ % kThoroughEvery == 0);
    if (moved && renewable) patience.renew();
    if (operation.ended || !(moved ? patience.lasts() : patience.wait())) break;
    baton_.offer();
  }
  callers_operation_ = nullptr;
  if (patience.has_yielded()) make_room();
  // Other calls may have moved too, and a background thread that sleeps on them would not know.
  if (operation.ended && pending_ > 0 && !background_napping_) doorbell_.ring();
}

// Of two ranks that wait for each other on one core although each could have its own, one moves.
void Engine::make_room() {
  const int core = spin_ > Duration::zero() ? platform::current_core() : -1;
  if (core < 0) return;
  const Time now = Clock::now();
  bool should_move = shares_core_ = false;
  for (const Peer* peer : network_.peers()) {
    Transport* const transport = peer->link.transport();
    if (peer->rank == config_.rank || !transport || !transport->shares_core(core, now)) continue;
    shares_core_ = true;
    should_move |= peer->rank < config_.rank;
  }
  if (!should_move || now < next_move_) return;
  next_move_ = now + tuning::kMoveInterval;
  platform::leave_core(core);
}

void Engine::hand_over(Operation& operation) {
  if (operation.call.method != Method::kClose) supervisor_.time(operation, Clock::now());
  caller_was_here_ = false;
  doorbell_.ring();
}

void Engine::end(Operation& operation) {
  pending_--;
  if (operation.call.method == Method::kConnect) supervisor_.liveness().expect_everyone();
  if (operation.detached) {
    events_.push({.kind = Event::Kind::kEnded, .operation = &operation});
  } else {
    operation.ended = true;
  }
}

void Engine::skip(GroupId id, uint64_t sequence, std::string_view reason) {
  const std::lock_guard lock(baton_);
  open_group(id).skip(sequence, reason);
  settle();
}

void Engine::fail(GroupId id, const Failure& failure) {
  const std::lock_guard lock(baton_);
  if (!groups_.find(id)) return;
  supervisor_.fail(id, failure);
  settle();
}

void Engine::parley(GroupId id, int rank, std::string bytes) {
  const std::lock_guard lock(baton_);
  network_.tell(rank, notices::encode(notices::Parley{id, std::move(bytes)}));
}

void Engine::announce_exit() {
  const std::lock_guard lock(baton_);
  flood(network_, config_.rank, notices::Exiting{});
}

std::vector<Engine::Connection> Engine::connections() {
  const std::lock_guard lock(baton_);
  std::vector<Connection> made;
  for (const Peer* peer : network_.peers()) {
    const Link& link = peer->link;
    if (link.medium() != Medium::kNone && peer->rank != config_.rank)
      made.push_back({peer->rank, link.medium(), link.messages_sent});
  }
  return made;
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
