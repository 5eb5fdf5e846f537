// How a group notices that its calls cannot succeed, and stops.
#include "engine/group/group.h"

namespace rankwise {

std::optional<Signature> Group::signature_of(uint64_t sequence) const {
  if (const Signature* kept = history_.find(sequence)) return *kept;
  const Operation* const queued = collectives_.find(
      [=](const Operation& each) { return each.envelope().sequence == sequence; });
  return queued ? std::optional(queued->signature()) : std::nullopt;
}

std::vector<int> Group::awaited(const Operation* operation) const {
  if (halted_) return awaited_at_halt_;
  std::vector<int> peers;
  if (operation) {
    operation->channel.add_awaited(peers);
  } else {
    for_each_pending([&](const Operation& pending) { pending.channel.add_awaited(peers); });
  }
  std::ranges::sort(peers);
  peers.erase(std::unique(peers.begin(), peers.end()), peers.end());
  return peers;
}

void Group::compare(int peer, const Signature& theirs) {
  const std::optional<Signature> own = signature_of(theirs.envelope.sequence);
  if (own && !agree(*own, theirs)) dispute(peer, theirs);
}

[[gnu::cold, gnu::noinline]] void Group::dispute(int peer, const Signature& theirs) {
  const uint64_t sequence = theirs.envelope.sequence;
  const std::optional<Signature> own = signature_of(sequence);
  complain_of_mismatch(sequence, own ? describe(*own) : "another call, too long ago to recall",
                       peer, describe(theirs));
}

void Group::on_misfit(const Transfer& receive, const Signature& sent, size_t sent_size) {
  const Signature own{receive.envelope, *receive.label};
  std::string own_text = describe(own), sent_text = describe(sent);
  if (agree(own, sent)) {
    const auto elements = [&](size_t size) {
      return std::to_string(size / width_of(own.envelope.dtype));
    };
    own_text += " expects " + elements(receive.data.size()) + " elements from rank " +
                std::to_string(receive.peer);
    sent_text += " sends " + elements(sent_size) + " elements to rank " +
                 std::to_string(runtime_.config.rank);
  }
  complain_of_mismatch(own.envelope.sequence, own_text, receive.peer, sent_text);
}

void Group::complain_of_mismatch(uint64_t sequence, std::string own, int peer, std::string theirs) {
  const int self = runtime_.config.rank;
  const std::set<int> ranks{self, peer};
  complain({FailureCode::kMismatch,
            {ranks.begin(), ranks.end()},
            describe_mismatch(sequence, {{{self}, std::move(own)}, {{peer}, std::move(theirs)}})},
           sequence);
}

void Group::check_leaver(int peer) {
  if (halted_) return;
  bool needed = departures_.absent_from(last_submitted_) == peer, anyone_needed = false;
  for_each_pending([&](const Operation& operation) {
    needed |= operation.channel.involves(peer);
    anyone_needed |= operation.channel.involves(kAnyRank);
  });
  if (needed) complain_of_leaver(peer);
  if (anyone_needed && all_others_left()) complain_of_leaver(kAnyRank);
}

[[gnu::cold, gnu::noinline]] void Group::complain_of_leaver(int peer) {
  std::vector<int> ranks = peer == kAnyRank ? members_ : std::vector{peer};
  std::erase(ranks, runtime_.config.rank);
  const std::string who =
      ranks.size() == 1 ? runtime_.config.name(ranks[0]) : describe_ranks(ranks);
  complain({FailureCode::kPeerLost, ranks,
            who + " closed the group or exited while the others still needed it. "
                  "Every rank must make its last call before it closes"});
}

void Group::complain(Failure failure, uint64_t sequence, const Operation* about) {
  if (halted_) return;
  runtime_.complaints.push_back({id_, {std::move(failure), sequence, awaited(about)}});
  halt();
}

[[gnu::cold, gnu::noinline]] void Group::abandon() noexcept {
  std::string what;
  try {
    throw;
  } catch (const std::bad_alloc&) {
    what = "could not allocate the memory for a call. Free some, or send less at once";
  } catch (const std::exception& error) {
    what = std::string("could not run a call: ") + error.what();
  }
  const Config& config = runtime_.config;
  const Failure failure{
      FailureCode::kBackend, {config.rank}, config.name(config.rank) + " " + what};
  runtime_.complaints.push_back({id_, {failure, 0, {}}});
  halt();
}

void Group::halt() {
  if (halted_) return;
  awaited_at_halt_ = awaited();
  halted_ = true;
  for (Peer* peer : runtime_.network.peers()) peer->link.forget(id_);
  mailbox_.clear();
}

void Group::fail(std::shared_ptr<const Failure> failure) {
  if (failure_) return;
  halt();
  failure_ = std::move(failure);
  std::erase_if(runtime_.ready,
                [this](const Runtime::Resumption& ready) { return ready.group == this; });
  for_each_pending([this](Operation& operation) {
    operation.channel.reset();
    end(operation);
  });
  collectives_ = held_back_ = {};
  point_to_point_.clear();
}

}  // namespace rankwise
