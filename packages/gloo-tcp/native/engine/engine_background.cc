// The background thread: it makes progress when the caller does not, and keeps watch always.
#include "engine/engine.h"

namespace rankwise {

void Engine::serve() {
  Poller poller;
  while (true) {
    Duration sleep = tuning::kTick;
    Time nap_until{};
    {
      const std::lock_guard lock(lock_);
      if (stopping_) return;
      try {
        supervisor_.detector().keep_time();
        poller.dispatch();
        poller.clear();
        const bool busy = work_in_background();
        const Time now = clock_.now();
        // The network first, since the supervisor acts on the losses that it finds.
        const Time network_due = network_.tend(now);
        const Time due = std::min(network_due, supervisor_.tend(now));
        settle();
        sleep = busy ? Duration::zero() : std::min(due - now, prepare_to_sleep(poller));
        if (!busy && background_napping_) nap_until = Clock::now() + (due - now);
        doorbell_.watch(poller);
        network_.watch(poller);
      } catch (const std::exception& error) {
        poller.clear();
        doorbell_.watch(poller);
        fail_everything(error);
      }
    }
    nap_until == Time() ? void(poller.sleep(sleep)) : nap(poller, nap_until);
  }
}

/// Naps for as long as the caller is plainly making progress. Asking for the lock would stall it.
void Engine::nap(Poller& poller, Time until) {
  for (unsigned visits = caller_visits_; !poller.sleep(tuning::kNap) && Clock::now() < until;) {
    const unsigned before = std::exchange(visits, caller_visits_);
    if (!caller_is_driving_ && visits - before < tuning::kTightLoopCalls) return;
  }
}

/// Returns true if it stopped only to look at the control sockets.
bool Engine::work_in_background() {
  // More calls than this within one turn are a tight loop, which this thread would only slow.
  constexpr unsigned kMostVisits = 4;
  const unsigned visits_before = caller_visits_;
  SpinWait idle(yielder_, spin_, tuning::kBackgroundIdle);
  for (const Time until = Clock::now() + tuning::kNap; Clock::now() < until; lock_.offer()) {
    if (caller_is_driving_ || caller_visits_ - visits_before > kMostVisits || stopping_)
      return false;
    if (sweep(true)) {
      idle.reset();
      unwatch_links();
    } else if (detached_ == 0 || new_visits() > 0 || !idle.wait()) {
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
  const bool caller_is_about = new_visits() > 0 || caller_is_driving_;
  visits_seen_ = caller_visits_;
  const bool expects_calls = std::exchange(detached_lately_, false) && predictor_.expects_wait();
  // Under UCX this thread stands in for the kernel: a peer's send may not end unless it polls.
  ucx::Worker* const ucx = network_.ucx();
  const bool has_work = detached_ > 0 || ucx;
  background_napping_ = caller_is_about && (has_work || expects_calls);
  if (!has_work || caller_is_about) {
    unwatch_links();
    return background_napping_ ? Duration(tuning::kNap) : Duration::max();
  }

  watching_links_ = true;
  bool newly_asked = false;
  for (Peer* peer : network_.peers()) {
    Link& link = peer->link;
    if (!link.transport() || !network_.in_contact(peer->rank)) continue;
    newly_asked |= link.transport()->watch(poller, link.backlogged());
    // A peer with no call pending does not watch its links, unless it uses UCX.
    if (link.take_wake_need() && link.medium() != Medium::kUcx) wake(link);
  }
  if (sweep(true) || !runtime_.ready.empty() || (ucx && !ucx->watch(poller)))
    return Duration::zero();
  return newly_asked ? Duration(tuning::kNap) : Duration::max();
}

}  // namespace rankwise
