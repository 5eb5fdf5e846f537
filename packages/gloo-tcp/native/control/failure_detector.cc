// Heartbeats, and the watch that they keep on ranks and links.
#include "control/failure_detector.h"

namespace rankwise {

void flood(Network& network, int own_rank, const notices::Notice& notice) {
  const std::vector<std::byte> bytes = notices::encode(notice);
  for (const Peer* peer : network.peers()) {
    if (peer->rank != own_rank) network.tell(peer->rank, bytes);
  }
}

Duration FailureDetector::tick_interval() const {
  return std::clamp<Duration>(timeout_ / 8, tuning::kNap, tuning::kTick);
}

Duration FailureDetector::heartbeat_interval() const {
  return std::min<Duration>(timeout_ / 8, tuning::kHeartbeat);
}

Duration FailureDetector::suspicion_time() const {
  return std::min<Duration>(timeout_ / 2, tuning::kSuspicion);
}

void FailureDetector::keep_time() {
  const Duration span = 2 * tick_interval();
  if (clock_.extend(span) < timeout_ / 2) return;
  urgent_until_ = returning_until_ = clock_.now() + suspicion_time();
  const Time last_woken = clock_.now() - span;
  silent_before_stop_.clear();
  for (int rank = 0; rank < config_.size(); rank++) {
    if (last_woken - liveness_.silent_since(rank) >= suspicion_time())
      silent_before_stop_.insert(rank);
  }
}

void FailureDetector::tick(Time now) {
  if (now < urgent_until_ || now - last_heartbeat_ >= heartbeat_interval()) {
    last_heartbeat_ = now;
    send_heartbeats(liveness_.beat());
  }
  for (size_t i = 0; i < network_.peers().size(); i++) {
    Peer& peer = *network_.peers()[i];
    if (peer.rank == config_.rank || !network_.in_contact(peer.rank)) continue;
    peer.control.acknowledge();
    watch_control(peer, now);
    if (network_.in_contact(peer.rank)) watch_data(peer, now);
  }
  for (int rank = 0; rank < config_.size(); rank++) {
    if (rank != config_.rank && liveness_.is_member(rank)) watch_member(rank, now);
  }
  // Ranks that this one has never needed may have left in order, with nobody left to say so. They
  // are no reason for a verdict, and come last in one, since its first rank is the cause.
  auto [unheard, minority] = liveness_.judge(longest_silence(), now);
  const auto is_peer = [this](int rank) { return network_.in_contact(rank); };
  if (std::ranges::stable_partition(unheard, is_peer).begin() != unheard.begin())
    on(notices::Silent{std::move(unheard), std::move(minority)});
}

bool FailureDetector::hears_every_peer() const {
  return std::ranges::none_of(network_.peers(), [this](const Peer* peer) {
    return network_.in_contact(peer->rank) && peer->has_connected &&
           (peer->is_suspect || !peer->control.inbound());
  });
}

// A suspect gets none, or they would pile up for as long as it is away.
void FailureDetector::send_heartbeats(const std::vector<uint32_t>& counts) {
  for (const Peer* peer : network_.peers()) {
    if (peer->rank == config_.rank || (peer->is_suspect && !liveness_.has_departed(config_.rank)))
      continue;
    const uint64_t written = peer->position().written;
    network_.tell(peer->rank, notices::encode(notices::Heartbeat{counts, written}));
  }
}

void FailureDetector::say_goodbye() { send_heartbeats(liveness_.depart()); }

void FailureDetector::on_heartbeat(int from, const notices::Heartbeat& notice) {
  const Time now = clock_.now();
  const bool is_last = notice.counts[from] == Liveness::kDeparted;
  if (is_last || unanswered_for(network_.peer(from), now) < suspicion_time())
    liveness_.merge(notice.counts, suspicion_time(), now);
  watch_of(from, now).data_written = notice.data_written;
  if (is_last) on_departed(from);
}

FailureDetector::Watch& FailureDetector::watch_of(int rank, Time now) {
  const auto [entry, is_new] = watches_.try_emplace(rank, Watch{now});
  if (is_new) liveness_.excuse_until(rank, now);
  return entry->second;
}

Duration FailureDetector::unanswered_for(const Peer& peer, Time now) {
  const Time since = std::max(peer.control.unanswered_since(), watch_of(peer.rank, now).since);
  return now - std::min(since, now);
}

void FailureDetector::watch_member(int rank, Time now) {
  const Peer* const peer = network_.in_contact(rank) ? &network_.peer(rank) : nullptr;
  if (liveness_.has_departed(rank)) {
    // Its own goodbye is worth waiting for, since its other notices come before that.
    if (!peer || !peer->control.inbound() || peer->is_suspect) on_departed(rank);
    return;
  }
  if (!everyone_started_ && !(peer && peer->has_connected)) liveness_.excuse_until(rank, now);
  const Duration silence = now - liveness_.silent_since(rank);
  if (std::chrono::abs(silence - timeout_) < timeout_ / 4)
    urgent_until_ = std::max(urgent_until_, now + heartbeat_interval());
}

// A rank that refuses its first dial may have left in order, or be behind a firewall.
bool FailureDetector::seems_to_have_left(const Peer& peer, Time now) const {
  if (peer.has_connected || peer.refused_since == kNever) return false;
  if (!everyone_started_)
    return now - peer.refused_since >= std::min<Duration>(timeout_, tuning::kHandshakeTimeout);
  // A neighbour of its that is still there will say which. If none is, and not because this rank is
  // cut off, they left with it, before they could pass the news on.
  Time latest = liveness_.last_heard(peer.rank);
  for (const int neighbour : first_neighbours(peer.rank, config_.size())) {
    if (liveness_.is_member(neighbour)) latest = std::max(latest, liveness_.last_heard(neighbour));
  }
  return now - latest >= suspicion_time() &&
         std::ranges::none_of(network_.peers(), [&](const Peer* other) {
           return network_.in_contact(other->rank) && other->has_connected &&
                  liveness_.last_heard(other->rank) - latest < suspicion_time();
         });
}

void FailureDetector::watch_control(Peer& peer, Time now) {
  if (!everyone_started_ && !peer.has_connected) watch_of(peer.rank, now) = {now};
  if (seems_to_have_left(peer, now)) return on_departed(peer.rank, RANKWISE_EVENT_SILENT);
  const Duration unanswered = unanswered_for(peer, now);
  peer.is_suspect = unanswered >= suspicion_time();
  // Whatever answers come meanwhile, since this direction alone may be forgotten or backing off.
  Watch& watch = watch_of(peer.rank, now);
  const bool is_overdue =
      std::max(peer.control.pending_since(), watch.since) <= now - suspicion_time();
  if (!std::exchange(watch.is_overdue, is_overdue) && is_overdue) peer.control_dialer.request();
  // A peer that is only just back from an outage may be heard through others first.
  if (liveness_.last_heard(peer.rank) - (now - unanswered) >= timeout_ &&
      liveness_.heard_for(peer.rank) >= suspicion_time()) {
    on(notices::LinkCut{link_failure(peer.rank, "has carried nothing for " + describe(timeout_))});
  }
}

// A data connection can fail alone, and with no error: a firewall forgets it, or drops long
// packets.
void FailureDetector::watch_data(Peer& peer, Time now) {
  if (peer.link.malformed()) return on_garbage(peer.rank);
  Watch& watch = watch_of(peer.rank, now);
  const uint64_t read = peer.position().read;
  const bool has_path = peer.has_data_path();
  const bool is_stuck = std::exchange(watch.data_read, read) == read && read < watch.data_written;
  // An outage only pauses both counts, or one that keeps recurring would hide the fault for good.
  const Time checked = std::exchange(watch.data_checked, now);
  const Duration elapsed = peer.is_suspect ? Duration{} : now - checked;
  watch.without_path = has_path ? Duration{} : watch.without_path + elapsed;
  // So does a comparison of the two ends' positions, which every new control connection brings.
  if (has_path) watch.stuck += elapsed;
  if (!is_stuck) watch.stuck = {};
  // The sender may only be backing off. Its kernel is taken to be as old as this one.
  if (peer.connection &&
      watch.stuck >= (peer.connection->limits_back_off() ? timeout_ : 2 * timeout_))
    peer.connection->mark_stalled();
  if (watch.without_path < timeout_) return;
  on(notices::LinkCut{
      link_failure(peer.rank, "has had no connection for data for " + describe(timeout_))});
}

}  // namespace rankwise
