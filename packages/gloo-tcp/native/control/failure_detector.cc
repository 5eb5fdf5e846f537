#include "control/failure_detector.h"

namespace rankwise {

using Manner = notices::Lost::Manner;

void flood(Network& network, int own_rank, const notices::Notice& notice) {
  const std::vector<std::byte> bytes = notices::encode(notice);
  for (const Peer* peer : network.peers()) {
    if (peer->rank != own_rank) network.tell(peer->rank, bytes);
  }
}

const Failure* FailureDetector::failure_of_new(Group& group) {
  for (const int member : group.members()) {
    if (network_.state(member) == PeerState::kDeparted) group.on_gone(member);
    if (const auto loss = losses_.find(member); loss != losses_.end()) return &loss->second;
  }
  return nullptr;
}

Duration FailureDetector::tick_interval() const {
  return std::clamp<Duration>(timeout_ / 8, tuning::kNap, tuning::kTick);
}

void FailureDetector::tick(Time now) {
  // Time in which this process was stopped or starved does not count as a peer's silence.
  if (const Duration absence = now - std::exchange(last_tick_, now);
      absence > 2 * tick_interval()) {
    for (Peer* peer : network_.peers())
      peer->last_heard = std::min(now, peer->last_heard + absence);
    for (auto& [rank, watch] : watches_) {
      if (watch.pinged_at) *watch.pinged_at += absence;
    }
  }
  if (now - last_heartbeat_ >= heartbeat_interval()) {
    last_heartbeat_ = now;
    flood(network_, config_.rank, notices::Heartbeat{});
  }
  for (size_t i = 0; i < network_.peers().size(); i++) {
    Peer& peer = *network_.peers()[i];
    if (peer.rank != config_.rank && network_.in_contact(peer.rank)) watch_peer(peer, now);
  }
}

void FailureDetector::watch_peer(Peer& peer, Time now) {
  Watch& watch = watches_[peer.rank];
  // A peer's exit also breaks its data link, so wait for its control socket to report that.
  if (peer.link.broken()) {
    watch.broken_since = std::min(watch.broken_since, now);
    if (now - watch.broken_since > tuning::kLinger)
      return declare_cut(peer.rank, "broke, or carried something that is not Rankwise's");
  }
  if (!everyone_started_ && !peer.control.socket) peer.last_heard = now;
  const Duration half_timeout = timeout_ / 2;
  if (now - peer.last_heard < half_timeout) {
    watch.pinged_at.reset();
  } else if (!watch.pinged_at) {
    watch.pinged_at = now;
    watch.answered = false;
    on(notices::IndirectPing{peer.rank, watch.latest_ack + 1});
  } else if (now - *watch.pinged_at >= half_timeout) {
    give_verdict_on_silence(peer.rank);
  }
}

void FailureDetector::on(const notices::IndirectPing& notice) {
  if (notice.rank == config_.rank) return on(notices::IndirectAck{notice.rank, notice.number});
  Watch& watch = watches_[notice.rank];
  if (notice.number <= watch.latest_ping) return;
  watch.latest_ping = notice.number;
  flood(network_, config_.rank, notice);
}

void FailureDetector::on(const notices::IndirectAck& notice) {
  Watch& watch = watches_[notice.rank];
  if (notice.number <= watch.latest_ack) return;
  watch.latest_ack = notice.number;
  watch.answered = true;
  flood(network_, config_.rank, notice);
}

void FailureDetector::give_verdict_on_silence(int rank) {
  const std::string timeout = describe(timeout_);
  if (watches_[rank].answered) return declare_cut(rank, "has carried nothing for " + timeout);
  declare_lost(rank, Manner::kSilent,
               "has not answered for " + timeout +
                   ": it is stopped, or its host is down or cut off. Check on it, or raise "
                   "heartbeatTimeoutMs");
}

void FailureDetector::declare_lost(int rank, Manner manner, const std::string& what) {
  on(notices::Lost{peer_lost(Loss::kRank, {rank}, config_.name(rank) + " " + what), manner});
}

void FailureDetector::declare_cut(int other, const std::string& what) {
  const auto [low, high] = std::minmax(config_.rank, other);
  on(notices::LinkCut{peer_lost(Loss::kLink, {low, high},
                                "the link between " + config_.name(low) + " and " +
                                    config_.name(high) + " " + what +
                                    ", though both are alive. Check the network between them")});
}

void FailureDetector::on(const notices::LinkCut& notice) {
  const int low = notice.failure.ranks[0], high = notice.failure.ranks[1];
  if (!cuts_heard_.emplace(low, high).second) return;
  flood(network_, config_.rank, notice);
  fail_groups_holding(notice.failure);
  if (config_.rank == low) give_up_on(high, PeerState::kSilent, notice.failure);
  if (config_.rank == high) give_up_on(low, PeerState::kSilent, notice.failure);
}

void FailureDetector::on(const notices::Lost& notice) {
  const int rank = notice.failure.ranks[0];
  if (losses_.contains(rank)) return;
  if (rank == config_.rank) {
    // The others have declared this rank lost, so their closing a socket must not count as a death.
    losses_.emplace(rank, notice.failure);
    fail_groups_holding(notice.failure);
    for (int other = 0; other < config_.size(); other++)
      give_up_on(other, PeerState::kSilent, notice.failure);
    return;
  }
  flood(network_, config_.rank, notice);
  fail_groups_holding(notice.failure, notice.manner == Manner::kExited);
  give_up_on(rank, notice.manner == Manner::kSilent ? PeerState::kSilent : PeerState::kDead,
             notice.failure);
}

void FailureDetector::on_disconnected(int rank, bool by_peer) {
  if (!by_peer) {
    declare_lost(rank, Manner::kSilent, "can no longer be reached. Check its host and the network");
  } else if (watches_[rank].exiting) {
    declare_lost(rank, Manner::kExited, kExitedEarly);
  } else {
    declare_lost(
        rank, Manner::kKilled,
        "was killed or crashed. See its own output, and whether its host ran out of memory");
  }
}

void FailureDetector::on_departed(int rank) {
  network_.give_up_on(rank, PeerState::kDeparted);
  events_.push({.kind = RANKWISE_EVENT_DEAD, .rank = rank});
  for (Group* group : groups_.all_open()) {
    if (group->contains(rank)) group->on_gone(rank);
  }
}

void FailureDetector::give_up_on(int rank, PeerState state, const Failure& failure) {
  losses_.emplace(rank, failure);
  if (rank == config_.rank || network_.state(rank) != PeerState::kPresent) return;
  network_.give_up_on(rank, state);
  events_.push({.kind = state == PeerState::kDead ? RANKWISE_EVENT_DEAD : RANKWISE_EVENT_SILENT,
                .rank = rank});
  for (Group* group : groups_.all_open()) group->closing().on_delivered(rank, true);
}

// A rank that had closed a group in order no longer matters to it.
void FailureDetector::fail_groups_holding(const Failure& failure, bool is_voluntary) {
  bool has_failed_any = false;
  for (Group* group : groups_.all_open()) {
    const auto holds = [&](int rank) {
      return group->contains(rank) && !group->is_done_with(rank);
    };
    if (group->failure() || !std::ranges::all_of(failure.ranks, holds)) continue;
    has_failed_any = true;
    fail_group_(*group, is_voluntary ? root_causes_.trace_back(group->id(), failure) : failure);
  }
  if (has_failed_any) root_causes_.note(failure);
}

}  // namespace rankwise
