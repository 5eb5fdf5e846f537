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
  if (clock_.extend(2 * tick_interval()) < timeout_ / 2) return;
  urgent_until_ = returning_until_ = clock_.now() + suspicion_time();
}

void FailureDetector::tick(Time now) {
  if (now < urgent_until_ || now - last_heartbeat_ >= heartbeat_interval()) {
    last_heartbeat_ = now;
    send_heartbeats(liveness_.beat());
  }
  Duration longest_unanswered{};
  for (size_t i = 0; i < network_.peers().size(); i++) {
    Peer& peer = *network_.peers()[i];
    if (peer.rank == config_.rank || !network_.in_contact(peer.rank)) continue;
    peer.control.acknowledge();
    watch_control(peer, now);
    if (network_.in_contact(peer.rank)) watch_data(peer, now);
    longest_unanswered = std::max(longest_unanswered, unanswered_for(peer, now));
  }
  for (int rank = 0; rank < config_.size(); rank++) {
    if (rank != config_.rank && liveness_.is_member(rank))
      watch_member(rank, longest_unanswered, now);
  }
  // Ranks that this one has never needed may have left in order, with nobody left to say so.
  auto [unheard, minority] = liveness_.judge(longest_silence(), now);
  if (std::ranges::any_of(unheard, [this](int rank) { return network_.in_contact(rank); }))
    on(notices::Silent{std::move(unheard), std::move(minority)});
}

// A suspect gets none, or they would pile up for as long as it is away.
void FailureDetector::send_heartbeats(const std::vector<uint32_t>& counts) {
  for (const Peer* peer : network_.peers()) {
    if (peer->rank == config_.rank || (peer->is_suspect && !liveness_.has_departed(config_.rank)))
      continue;
    const uint64_t written = peer->tcp ? peer->tcp->position().written : 0;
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

FailureDetector::Watch& FailureDetector::watch_of(int rank, Time since) {
  const auto [entry, is_new] = watches_.try_emplace(rank, Watch{since, clock_.now(), clock_.now()});
  if (is_new) liveness_.excuse_until(rank, since);
  return entry->second;
}

Duration FailureDetector::unanswered_for(const Peer& peer, Time now) {
  const Time since = std::max(peer.control.unanswered_since(), watch_of(peer.rank, now).since);
  return now - std::min(since, now);
}

void FailureDetector::watch_member(int rank, Duration longest_unanswered, Time now) {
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
  // A verdict is coming, and the ranks that passed on this one's heartbeats may be all that is
  // lost.
  if (std::min(silence, longest_unanswered) >= timeout_ / 2 &&
      network_.state(rank) == PeerState::kPresent)
    watch_of(network_.peer(rank).rank, now - timeout_ / 2);
}

void FailureDetector::watch_control(Peer& peer, Time now) {
  if (!everyone_started_ && !peer.has_connected) {
    watch_of(peer.rank, now) = {now, now, now};
    // No group exists yet that a wrong verdict could split.
    if (now - std::min(peer.refused_since, now) >=
        std::min<Duration>(timeout_, tuning::kHandshakeTimeout))
      return on_departed(peer.rank);
  }
  const Duration unanswered = unanswered_for(peer, now);
  const bool was_suspect = std::exchange(peer.is_suspect, unanswered >= suspicion_time());
  // Even if an answer comes first, since TCP may be backing off in this direction alone.
  if (peer.is_suspect && !was_suspect) peer.control_dialer.request();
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
  const uint64_t read = peer.tcp ? peer.tcp->position().read : 0;
  const bool has_path = peer.has_data_path();
  if (has_path || peer.is_suspect) watch.connected = now;
  const bool is_stuck = std::exchange(watch.data_read, read) == read && read < watch.data_written;
  if (!is_stuck || !has_path || peer.is_suspect) watch.moved = now;
  if (peer.tcp && now - watch.moved >= timeout_) peer.tcp->mark_stalled();
  if (now - watch.connected < timeout_) return;
  on(notices::LinkCut{
      link_failure(peer.rank, "has had no connection for data for " + describe(timeout_))});
}

}  // namespace rankwise
