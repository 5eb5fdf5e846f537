// How a group notices that its calls cannot succeed, and stops.
#include "group/group.h"

namespace rankwise {

std::optional<Signature> Group::signature_of(uint64_t sequence) const {
  if (const Signature* kept = history_.find(sequence)) return *kept;
  const Operation* const queued =
      collectives_.find([=](const Operation& each) { return each.envelope.sequence == sequence; });
  return queued ? std::optional(queued->signature()) : std::nullopt;
}

std::vector<int> Group::awaited(const Operation* operation) const {
  if (halted_) return awaited_at_halt_;
  std::vector<int> peers;
  const auto add = [&](const Operation& pending) {
    if (pending.may_give_up()) return;
    const size_t before = peers.size();
    pending.context.add_awaited(peers);
    const bool is_queued = pending.envelope.sequence != 0 && &pending != running();
    if (peers.size() == before && !is_queued) add_job_peers(pending, peers);
  };
  if (operation) {
    add(*operation);
  } else {
    for_each_pending(add);
    std::ranges::copy(closing_.awaited(), std::back_inserter(peers));
  }
  std::ranges::sort(peers);
  peers.erase(std::unique(peers.begin(), peers.end()), peers.end());
  return peers;
}

void Group::compare(int peer, const Signature& theirs) {
  const std::optional<Signature> own = signature_of(theirs.envelope.sequence);
  if (own && !agree(*own, theirs)) report_mismatch_with(peer, theirs);
}

[[gnu::cold, gnu::noinline]] void Group::report_mismatch_with(int peer, const Signature& theirs) {
  const uint64_t sequence = theirs.envelope.sequence;
  const std::optional<Signature> own = signature_of(sequence);
  report_mismatch(sequence, own ? describe(*own) : "another call, too long ago to recall", peer,
                  describe(theirs));
}

void Group::on_mismatch(const Transfer& receive, const Signature& sent, size_t sent_size) {
  const Signature own{receive.envelope, *receive.label};
  const size_t width = width_of(own.envelope.dtype);
  agree(own, sent)
      ? report_lengths(own, receive.peer, receive.data.size() / width, sent_size / width)
      : report_mismatch(own.envelope.sequence, describe(own), receive.peer, describe(sent));
}

void Group::on_too_large(const Transfer& receive, size_t sent_size) {
  using std::to_string;
  const Config& config = runtime_.config;
  report_fault({FailureCode::kBackend,
                {receive.peer},
                config.name(receive.peer) + " announced " + to_string(sent_size) + " bytes for " +
                    describe({receive.envelope, *receive.label}) + ", but " +
                    config.name(config.rank) + " has a limit of " +
                    to_string(config.max_object_bytes) + " for one message. Send it in parts"});
}

void Group::report_lengths(const Signature& call, int peer, uint64_t expected, uint64_t sent) {
  using std::to_string;
  report_mismatch(
      call.envelope.sequence,
      describe(call) + " expects " + to_string(expected) + " elements from rank " + to_string(peer),
      peer,
      describe(call) + " sends " + to_string(sent) + " elements to rank " +
          to_string(runtime_.config.rank));
}

void Group::report_mismatch(uint64_t sequence, std::string own, int peer, std::string theirs) {
  const int self = runtime_.config.rank;
  const std::set<int> ranks{self, peer};
  report_fault(
      {FailureCode::kMismatch,
       {ranks.begin(), ranks.end()},
       describe_mismatch(sequence, {{{self}, std::move(own)}, {{peer}, std::move(theirs)}})},
      sequence);
}

void Group::check_leaver(int peer) {
  const bool is_last = is_alone();
  if (halted_) return;
  bool needed = closing_.absent_from(last_submitted_) == peer, anyone_needed = false;
  // A rank that closes in order keeps its data plane for the jobs that it has had a part in.
  needed |= !closing_.closed_in_order(peer) && has_job_with(peer);
  for_each_pending([&](Operation& operation) {
    const Context& context = operation.context;
    const auto awaits_anyone = [&] { return is_last && context.involves(kAnyRank); };
    if (context.involves(peer) || awaits_anyone()) cancel(operation);
    needed |= context.involves(peer);
    anyone_needed |= awaits_anyone();
  });
  if (needed) report_leaver(peer);
  if (anyone_needed) report_leaver(kAnyRank);
}

[[gnu::cold, gnu::noinline]] void Group::report_leaver(int peer) {
  std::vector<int> ranks = peer == kAnyRank ? members_ : std::vector{peer};
  if (peer == kAnyRank) std::erase(ranks, runtime_.config.rank);
  const std::string who =
      ranks.size() == 1 ? runtime_.config.name(ranks[0]) : describe_ranks(ranks);
  report_fault(peer_lost(Loss::kEarlyClose, ranks,
                         who + " closed the group or exited while the others still needed it. "
                               "Every rank must make its last call before it closes"));
}

void Group::report_fault(Failure failure, uint64_t sequence, const Operation* about) {
  if (halted_) return;
  if (failure.code == FailureCode::kTimeout) hint_at_halt_ = hint(sequence == 0 ? about : nullptr);
  runtime_.fault_reports.push_back(
      {id_, members_, std::move(failure), sequence, awaited(about), hint_at_halt_});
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
  runtime_.fault_reports.push_back({id_, members_, failure, 0, {}});
  halt();
}

[[gnu::cold, gnu::noinline]] void Group::halt() {
  if (halted_) return;
  awaited_at_halt_ = awaited();
  halted_ = true;
  for (Peer* peer : runtime_.network.peers()) peer->link.forget(id_);
  mailbox_.clear();
}

void Group::fail(std::shared_ptr<const Verdict> failure) {
  if (failure_) return;
  halt();
  failure_ = std::move(failure);
  std::erase_if(runtime_.ready,
                [this](const Runtime::Resumption& ready) { return ready.group == this; });
  for_each_pending([this](Operation& operation) {
    operation.context.reset();
    operation.task = {};
    // A job may use the call's buffers until it has been aborted. A finished job's number may be
    // another call's by now.
    const auto job = jobs_.find(operation.call().job);
    if (job == jobs_.end() || job->second != &operation) end(operation);
  });
  collectives_ = held_back_ = {};
  point_to_point_.clear();
}

}  // namespace rankwise
