// The progress loop, and the background thread that runs it when no caller does.
#include "engine/engine.h"

namespace rankwise {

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

/// Does what cannot be done from within a task or a link.
void Engine::settle() {
  if (!runtime_.complaints.empty()) {
    for (auto& [id, complaint] : std::exchange(runtime_.complaints, {}))
      supervisor_.take_up(id, std::move(complaint));
    doorbell_.ring();
  }
  if (!closes_.empty()) close_what_can_be();
}

void Engine::close_what_can_be() {
  std::erase_if(closes_, [this](Operation* operation) {
    Group& group = open_group(operation->call.group);
    if (!group.try_leave()) return false;
    operation->failure = group.failure();
    supervisor_.on_closed(group);
    groups_.close(group.id());
    end(*operation);
    return true;
  });
}

void Engine::fail_everything(const std::exception& error) {
  callers_operation_ = nullptr;
  const Failure failure{FailureCode::kBackend,
                        {config_.rank},
                        "the engine of " + config_.name(config_.rank) + " failed: " + error.what()};
  for (Group* group : groups_.all_open()) supervisor_.fail(group->id(), failure);
  settle();
}

void Engine::serve() {
  Poller poller;
  while (true) {
    Duration sleep = tuning::kTick;
    {
      const std::lock_guard lock(baton_);
      if (stopping_) return;
      try {
        poller.dispatch();
        poller.clear();
        const bool busy = work_in_background();
        const Time now = Clock::now();
        const Time due = std::min(network_.tend(now), supervisor_.tend(now));
        settle();
        sleep = busy ? Duration::zero() : std::min(due - now, prepare_to_sleep(poller));
        doorbell_.watch(poller);
        network_.watch(poller);
      } catch (const std::exception& error) {
        poller.clear();
        doorbell_.watch(poller);
        fail_everything(error);
      }
    }
    poller.sleep(sleep);
  }
}

/// Returns true if it stopped only to look at the control sockets.
bool Engine::work_in_background() {
  Patience patience(spin_, tuning::kBackgroundPatience);
  for (const Time until = Clock::now() + tuning::kNap; Clock::now() < until; baton_.offer()) {
    if (callers_operation_ || stopping_) return false;
    if (sweep(true)) {
      patience.renew();
      unwatch_links();
    } else if (pending_ == 0 || caller_was_here_ || !patience.wait()) {
      return false;
    }
  }
  return true;
}

void Engine::unwatch_links() {
  if (!std::exchange(watching_links_, false)) return;
  for (const Peer* peer : network_.peers()) {
    if (Transport* const transport = peer->link.transport()) transport->unwatch();
  }
}

Duration Engine::prepare_to_sleep(Poller& poller) {
  // While a caller keeps coming, it moves the other calls too, and peers need not wake this thread.
  const bool caller_is_about = std::exchange(caller_was_here_, false) || callers_operation_;
  background_napping_ = pending_ > 0 && caller_is_about;
  if (pending_ == 0 || caller_is_about) {
    unwatch_links();
    return background_napping_ ? Duration(tuning::kNap) : Duration::max();
  }

  watching_links_ = true;
  bool newly_asked = false;
  for (Peer* peer : network_.peers()) {
    Link& link = peer->link;
    if (!link.transport() || !network_.in_contact(peer->rank)) continue;
    newly_asked |= link.transport()->watch(poller, link.backlogged());
    // A peer with no call pending does not watch its links.
    if (link.take_nudge()) wake(link);
  }
  if (sweep(true) || !runtime_.ready.empty()) return Duration::zero();
  return newly_asked ? Duration(tuning::kNap) : Duration::max();
}

}  // namespace rankwise
