// What follows from a verdict on a rank or a link, this rank's own or another's. Each is passed on
// before anything else is said, so nobody hears of its consequences first.
#include "control/failure_detector.h"

namespace rankwise {

Failure FailureDetector::link_failure(int other, const std::string& what) const {
  const auto [low, high] = std::minmax(config_.rank, other);
  const char* const advice = config_.uses_ucx_with(other)
                                 ? ". Data goes through UCX, which picks its own devices and "
                                   "ports: see UCX_NET_DEVICES and UCX_TLS"
                                 : "";
  return peer_lost(Loss::kLink, {low, high},
                   "the link between " + config_.name(low) + " and " + config_.name(high) + " " +
                       what + ", though both are alive. Check the network between them" + advice);
}

Failure FailureDetector::silence_of(int rank) const {
  return peer_lost(Loss::kRank, {rank},
                   config_.name(rank) + " has not answered for " + describe(timeout_) +
                       ": it is stopped, or its host is down or cut off. Check on it, or raise "
                       "heartbeatTimeoutMs");
}

void FailureDetector::on_opened(Group& group) {
  for (const int member : group.members()) {
    if (network_.state(member) == PeerState::kDeparted) group.on_gone(member);
    if (const auto loss = losses_.find(member); loss != losses_.end())
      return report_loss_(group, loss->second);
  }
}

void FailureDetector::on_gone(const Peer& peer) {
  if (!peer.has_connected) return on_departed(peer.rank);
  on(notices::Died{peer.rank, exiting_.contains(peer.rank)});
}

void FailureDetector::on_departed(int rank, rankwise_event_kind event) {
  liveness_.remove(rank);
  if (network_.state(rank) != PeerState::kPresent) return;
  network_.give_up_on(rank, PeerState::kDeparted);
  events_.push({.kind = event, .rank = rank});
  for (Group* group : groups_.all_open()) {
    if (group->contains(rank)) group->on_gone(rank);
  }
}

// Neither end is given up, so a shrink keeps both.
void FailureDetector::on_data_lost(int rank, uint64_t number) {
  Failure failure = link_failure(rank, "broke with data in flight");
  // The same link can break again, and that is another failure.
  failure.id += number << 16;
  fail_groups_holding(failure);
  for (Group* group : groups_.all_open()) group->closing().on_delivered(rank, true);
}

void FailureDetector::on_unreachable(int rank, const std::string& reason) {
  on(notices::LinkCut{link_failure(rank, "cannot carry data (" + reason + ")")});
}

void FailureDetector::on_garbage(int rank) {
  on(notices::LinkCut{link_failure(rank, "carried something that is not Rankwise's")});
}

void FailureDetector::on(const notices::LinkCut& notice) {
  const int low = notice.failure.ranks[0], high = notice.failure.ranks[1];
  if (!cuts_heard_.emplace(low, high).second) return;
  flood(network_, config_.rank, notice);
  if (config_.rank == low) give_up_on(high, PeerState::kSilent, notice.failure);
  if (config_.rank == high) give_up_on(low, PeerState::kSilent, notice.failure);
  fail_groups_holding(notice.failure);
}

void FailureDetector::on(const notices::Died& notice) {
  if (!liveness_.is_member(notice.rank) && losses_.contains(notice.rank)) return;
  flood(network_, config_.rank, notice);
  const std::string what =
      notice.has_exited
          ? kExitedEarly
          : "was killed or crashed. See its own output, and whether its host ran out of memory";
  lose({peer_lost(Loss::kRank, {notice.rank}, config_.name(notice.rank) + " " + what)},
       PeerState::kDead, notice.has_exited);
}

// A stop explains no silence that had begun before it.
bool FailureDetector::was_away_from(const std::vector<int>& ranks) const {
  const auto was_silent = [this](int rank) { return silent_before_stop_.contains(rank); };
  return clock_.now() < returning_until_ && !std::ranges::all_of(ranks, was_silent);
}

void FailureDetector::on(const notices::Silent& notice) {
  const bool is_unheard = std::ranges::count(notice.unheard, config_.rank) > 0;
  keep_time();
  // A minority has cut itself off, unless this rank knows that it was the one away.
  if (is_unheard && !notice.minority.empty() && !was_away_from(notice.minority))
    return on(notices::Silent{notice.minority, {}});
  std::vector<Failure> losses;
  for (const int rank : is_unheard ? std::vector{config_.rank} : notice.unheard) {
    if (liveness_.is_member(rank)) losses.push_back(silence_of(rank));
  }
  if (losses.empty()) return;
  flood(network_, config_.rank, notice);
  lose(losses, PeerState::kSilent);
}

// All are given up before any group fails, or that failure would be told to some of them.
void FailureDetector::lose(const std::vector<Failure>& losses, PeerState state, bool is_voluntary) {
  for (const Failure& loss : losses) {
    const int rank = loss.ranks[0];
    liveness_.remove(rank);
    give_up_on(rank, state, loss);
    // The others have given this rank up, so it does the same to them.
    for (int other = 0; rank == config_.rank && other < config_.size(); other++)
      give_up_on(other, PeerState::kSilent, loss);
  }
  for (const Failure& loss : losses) fail_groups_holding(loss, is_voluntary);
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
    report_loss_(*group, is_voluntary ? root_causes_.trace_back(group->id(), failure) : failure);
  }
  if (has_failed_any) root_causes_.note(failure);
}

}  // namespace rankwise
