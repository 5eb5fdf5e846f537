// Matching, voting, and launching in the agreed order.
#include "rendezvous.h"

#include <algorithm>
#include <utility>

namespace rankwise {

size_t Rendezvous::Direction::postAndMatch() {
  const size_t before = posted;
  while (posted < transfers.size() && transfers[posted].batch->isReady) posted++;
  for (; matched < posted && unmatchedPosts > 0; unmatchedPosts--) {
    transfers[matched++].batch->unmatched--;
  }
  return posted - before;
}

bool Rendezvous::Direction::anyMatched(auto holds) const {
  return std::any_of(transfers.begin(), transfers.begin() + matched,
                     [&](const Transfer& transfer) { return holds(*transfer.batch); });
}

void Rendezvous::Direction::take(size_t count, std::vector<Transfer>& into) {
  std::move(transfers.begin(), transfers.begin() + count, std::back_inserter(into));
  transfers.erase(transfers.begin(), transfers.begin() + count);
  matched -= count;
  posted -= count;
}

void Rendezvous::add(int rank, bool isSend, Transfer transfer) {
  Peer& peer = peers_[rank];
  transfer.batch->unmatched++;
  (isSend ? peer.sends : peer.receives).transfers.push_back(std::move(transfer));
}

void Rendezvous::receive(int rank, const Message& message) {
  Peer& peer = peers_[rank];
  peer.sends.unmatchedPosts += message.receives;
  peer.receives.unmatchedPosts += message.sends;
  if (message.vote.route == Vote::kNone) return;
  peer.theirs = message.vote;
  // At once, since the peer's next vote may come before the next `advance`.
  if (peer.ours) settle(rank, peer);
}

bool Rendezvous::advance(GroupComm comm, Time now) {
  if (!comm.hasTransfers) clock_ = 0;
  // For all peers first, since a vote depends on the rest of its batch.
  for (auto& [rank, peer] : peers_) {
    peer.unannouncedSends = peer.sends.postAndMatch();
    peer.unannouncedReceives = peer.receives.postAndMatch();
  }
  bool isWaiting = false;
  for (auto& [rank, peer] : peers_) {
    const std::optional<Vote> vote = decide(peer, comm, now);
    isWaiting |= !vote;
    const Message message{peer.unannouncedSends, peer.unannouncedReceives, vote.value_or(Vote{})};
    const bool votes = message.vote.route != Vote::kNone;
    if (votes || message.sends + message.receives > 0) listener_.send(rank, message);
    if (!votes) continue;
    peer.ours = vote;
    openVotes_ += vote->route == Vote::kGroup;
    if (peer.theirs) settle(rank, peer);
    // Its answer may have left the next round to this rank.
    isWaiting |= !peer.ours;
  }
  if (openVotes_ == 0) {
    for (auto& [timestamp, transfers] : std::exchange(scheduled_, {})) {
      clock_ = timestamp;
      listener_.launch(std::nullopt, std::move(transfers));
    }
  }
  return isWaiting;
}

std::optional<Rendezvous::Vote> Rendezvous::decide(Peer& peer, GroupComm comm, Time now) {
  if (peer.ours) return Vote{};
  // While the calls at both ends wait for other transfers anyway, these wait to be launched with
  // them.
  const bool isDue = peer.anyMatched([](const Batch& batch) { return batch.unmatched == 0; });
  if (!peer.theirs && !(peer.turn == Peer::kOurs || (peer.turn == Peer::kEither && isDue))) {
    return Vote{};
  }
  if (comm.state == GroupComm::kAbsent) listener_.openGroupComm();
  if (!peer.waitingSince || comm.state == GroupComm::kComing) peer.waitingSince = now;
  const bool isOverdue = now - *peer.waitingSince >= kPatience;

  // If the peer has heard from all, the rest of this rank's batch is about to be matched too.
  const auto isWithEveryPeer = [](const Batch& batch) { return batch.isWithEveryPeer; };
  if (peer.theirs && peer.theirs->hasMetEveryPeer && !isDue && !isOverdue &&
      peer.anyMatched(isWithEveryPeer)) {
    return std::nullopt;
  }

  Vote::Route route = Vote::kLater;
  if (comm.state == GroupComm::kFree && comm.collectives >= peer.collectives) {
    route = Vote::kGroup;
  } else if (comm.state == GroupComm::kGone || peer.hasPairComm || isOverdue) {
    route = Vote::kPair;
  } else if (!peer.theirs) {
    return std::nullopt;
  }
  const bool hasMetEveryPeer = peer.anyMatched(
      [](const Batch& batch) { return batch.isWithEveryPeer && batch.unmatched == 0; });
  // Not below what is scheduled either, or it could overtake an earlier transfer with this peer.
  const uint64_t timestamp =
      std::max(clock_ + 1, scheduled_.empty() ? 0 : scheduled_.rbegin()->first);
  return Vote{
      route,    hasMetEveryPeer, peer.sends.matched, peer.receives.matched, comm.collectives,
      timestamp};
}

// Both ends come to the same result, from the same two votes.
void Rendezvous::settle(int rank, Peer& peer) {
  const Vote ours = *std::exchange(peer.ours, {}), theirs = *std::exchange(peer.theirs, {});
  openVotes_ -= ours.route == Vote::kGroup;
  peer.collectives = theirs.collectives;
  const Vote::Route route = std::max(ours.route, theirs.route);
  if (route == Vote::kLater || (route == Vote::kGroup && ours.collectives != theirs.collectives)) {
    const bool isInTheWay =
        route == Vote::kLater ? ours.route == Vote::kLater : ours.collectives < theirs.collectives;
    peer.turn = isInTheWay ? Peer::kOurs : Peer::kTheirs;
    return;
  }
  peer.turn = Peer::kEither;
  peer.waitingSince.reset();
  std::vector<Transfer> transfers;
  peer.sends.take(std::min(ours.sends, theirs.receives), transfers);
  peer.receives.take(std::min(ours.receives, theirs.sends), transfers);
  if (transfers.empty()) return;
  if (route == Vote::kPair) {
    peer.hasPairComm = true;
    return listener_.launch(rank, std::move(transfers));
  }
  auto& together = scheduled_[std::max(ours.timestamp, theirs.timestamp)];
  std::ranges::move(transfers, std::back_inserter(together));
}

}  // namespace rankwise
