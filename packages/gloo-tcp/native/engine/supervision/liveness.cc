#include "engine/supervision/liveness.h"

namespace rankwise {

void flood(Network& network, int own_rank, const notices::Notice& notice) {
  const std::vector<std::byte> bytes = notices::encode(notice);
  for (const Peer* peer : network.peers()) {
    if (peer->rank != own_rank) network.tell(peer->rank, bytes);
  }
}

const Failure* Liveness::brief(Group& group) {
  for (const int member : group.members()) {
    if (network_.fate(member) == Fate::kDeparted) group.on_gone(member);
    if (const auto loss = losses_.find(member); loss != losses_.end()) return &loss->second;
  }
  return nullptr;
}

Duration Liveness::tick_interval() const {
  return std::clamp<Duration>(config_.heartbeat_timeout / 8, tuning::kNap, tuning::kTick);
}

void Liveness::tick(Time now) {
  // This process was itself stopped or starved, so it was in no state to hear anyone.
  if (const Duration absence = now - std::exchange(last_tick_, now);
      absence > 2 * tick_interval()) {
    for (Peer* peer : network_.peers())
      peer->last_heard = std::min(now, peer->last_heard + absence);
    for (auto& [rank, since] : suspected_since_) since += absence;
  }
  if (now - last_heartbeat_ >=
      std::min<Duration>(config_.heartbeat_timeout / 8, std::chrono::seconds(1))) {
    last_heartbeat_ = now;
    flood(network_, config_.rank, notices::Heartbeat{});
  }
  for (size_t i = 0; i < network_.peers().size(); i++) {
    Peer& peer = *network_.peers()[i];
    if (peer.rank != config_.rank && network_.in_contact(peer.rank)) watch_peer(peer, now);
  }
}

void Liveness::watch_peer(Peer& peer, Time now) {
  // A rank that exits ends both connections, and the control socket says how. Give it time to.
  if (peer.link.broken() &&
      now - broken_since_.try_emplace(peer.rank, now).first->second > tuning::kLinger) {
    return declare_cut(peer.rank, "broke, or carried something that is not Rankwise's");
  }
  if (!everyone_started_ && !peer.control.socket) peer.last_heard = now;
  if (now - peer.last_heard < config_.heartbeat_timeout) {
    suspected_since_.erase(peer.rank);
  } else if (!suspected_since_.contains(peer.rank)) {
    suspect(peer.rank, now);
  } else if (now - suspected_since_[peer.rank] >= tuning::kAppeal) {
    const std::string timeout = std::to_string(config_.heartbeat_timeout.count());
    on(notices::Lost{{FailureCode::kPeerLost,
                      {peer.rank},
                      config_.name(peer.rank) + " has not answered for " + timeout +
                          " ms: it is stopped, or its host is down or cut off. Check on it, or "
                          "raise heartbeatTimeoutMs"},
                     false});
  }
}

void Liveness::suspect(int rank, Time now) {
  suspected_since_[rank] = now;
  on(notices::Suspected{config_.rank, rank});
}

void Liveness::on(const notices::Suspected& notice) {
  if (!suspicions_heard_.emplace(notice.accuser, notice.accused).second) return;
  if (notice.accused == config_.rank) {
    declare_cut(notice.accuser, "has carried nothing for " +
                                    std::to_string(config_.heartbeat_timeout.count()) + " ms");
  } else {
    flood(network_, config_.rank, notice);
  }
}

void Liveness::declare_cut(int other, const std::string& what) {
  const auto [low, high] = std::minmax(config_.rank, other);
  on(notices::LinkCut{{FailureCode::kPeerLost,
                       {low, high},
                       "the link between " + config_.name(low) + " and " + config_.name(high) +
                           " " + what +
                           ", though both are alive. Check the network between them"}});
}

void Liveness::on(const notices::LinkCut& notice) {
  const int low = notice.failure.ranks[0], high = notice.failure.ranks[1];
  if (!cuts_heard_.emplace(low, high).second) return;
  flood(network_, config_.rank, notice);
  fail_groups_holding(notice.failure);
  if (config_.rank == low) give_up_on(high, Fate::kSilent, notice.failure);
  if (config_.rank == high) give_up_on(low, Fate::kSilent, notice.failure);
}

void Liveness::on(const notices::Lost& notice) {
  const int rank = notice.failure.ranks[0];
  if (losses_.contains(rank)) return;
  if (rank == config_.rank) {
    // The others have gone on without this rank. Whatever their sockets do now proves nothing.
    losses_.emplace(rank, notice.failure);
    fail_groups_holding(notice.failure);
    for (int other = 0; other < config_.size(); other++)
      give_up_on(other, Fate::kSilent, notice.failure);
    return;
  }
  flood(network_, config_.rank, notice);
  fail_groups_holding(notice.failure);
  give_up_on(rank, notice.dead ? Fate::kDead : Fate::kSilent, notice.failure);
}

void Liveness::on_disconnected(int rank, bool by_peer) {
  const char* const what =
      by_peer ? " exited or was killed without closing its groups. Its own output says why"
              : " can no longer be reached. Check its host and the network";
  on(notices::Lost{{FailureCode::kPeerLost, {rank}, config_.name(rank) + what}, by_peer});
}

void Liveness::on_departed(int rank) {
  network_.give_up_on(rank, Fate::kDeparted);
  events_.push({.kind = Event::Kind::kDead, .rank = rank});
  for (Group* group : groups_.all_open()) {
    if (group->contains(rank)) group->on_gone(rank);
  }
}

void Liveness::give_up_on(int rank, Fate fate, const Failure& failure) {
  losses_.emplace(rank, failure);
  if (rank == config_.rank || network_.fate(rank) != Fate::kPresent) return;
  network_.give_up_on(rank, fate);
  events_.push(
      {.kind = fate == Fate::kDead ? Event::Kind::kDead : Event::Kind::kSilent, .rank = rank});
  for (Group* group : groups_.all_open()) group->departures().on_delivered(rank, true);
}

// A rank that had closed a group in order no longer matters to it.
void Liveness::fail_groups_holding(const Failure& failure) {
  for (Group* group : groups_.all_open()) {
    const auto holds = [&](int rank) {
      return group->contains(rank) && !group->departures().said_farewell(rank);
    };
    if (std::ranges::all_of(failure.ranks, holds)) fail_group_(*group, failure);
  }
}

}  // namespace rankwise
