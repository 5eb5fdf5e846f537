// Failures and the diagnoses that lead to them. Timeouts and stalls are in supervisor_timeouts.cc.
#include "control/supervisor.h"

namespace rankwise {

Supervisor::Supervisor(const Config& config, RunningClock& clock, Network& network, Groups& groups,
                       Events& events)
    : config_(config),
      clock_(clock),
      network_(network),
      groups_(groups),
      events_(events),
      detector_(config, clock, network, groups, events, root_causes_,
                [this](Group& group, const Failure& failure) {
                  begin_loss(group, {group.id(), group.members(), failure});
                }) {}

void Supervisor::on_opened(Group& group) {
  root_causes_.on_opened(group.id());
  if (!group.failure()) detector_.on_opened(group);
  tend_losses();
}

// A failed group ends without a close handshake, but members that are shrinking it need to know.
void Supervisor::on_closed(Group& group) {
  root_causes_.on_closed(group.id());
  reports_.erase(group.id());
  if (group.data_plane()) group.data_plane()->close();
  if (!group.failure()) return;
  for (const int member : group.members()) {
    if (member != config_.rank && network_.in_contact(member))
      tell(member, notices::Closed{group.id()});
  }
}

void Supervisor::fail(notices::Failed notice) {
  if (failures_.contains(notice.group)) return;
  if (notice.failure.id == 0) notice.failure.id = ~notice.group;
  // Tell the others first: once this rank's program knows, it may exit, and they would take that
  // exit for the cause.
  flood(network_, config_.rank, notice);
  fail_here(notice.group, notice.failure, std::ranges::count(notice.members, config_.rank) > 0);
  root_causes_.note(notice.failure);
}

void Supervisor::fail_here(GroupId id, const Failure& failure, bool is_member) {
  if (failures_.contains(id)) return;
  const auto verdict = std::make_shared<const Verdict>(failure);
  failures_.emplace(id, KnownFailure{verdict, clock_.now()});
  reports_.erase(id);
  diagnoses_.erase(id);
  if (const auto loss = losses_.extract(id)) {
    for (const int rank : loss.mapped().reporters) tell(rank, notices::Failed{id, {}, failure});
  }
  Group* const group = is_member ? groups_.find(id) : nullptr;
  if (!group) return;
  group->fail(verdict);
  if (group->data_plane()) halt_data_plane(*group);
  events_.push({.kind = RANKWISE_EVENT_FAILED, .group = id, .verdict = verdict});
}

void Supervisor::on_fault(notices::FaultReport report) {
  Group* const group = groups_.find(report.group);
  if (!group || group->failure() || losses_.contains(group->id())) return;
  report.awaited = awaited_members(*group, std::move(report.awaited));
  const auto [pending, is_new] =
      reports_.try_emplace(group->id(), PendingReport{std::move(report)});
  if (is_new) send_report(pending->second, clock_.now());
}

// All fault reports go to one coordinator, the first member still there, so that there is one
// verdict.
void Supervisor::send_report(PendingReport& pending, Time now) {
  constexpr size_t kMostTried = 2;
  const CloseHandshake& closing = groups_.find(pending.report.group)->closing();
  int coordinator = config_.rank;
  for (const int member : pending.report.members) {
    if (pending.coordinators.size() >= kMostTried) break;
    if (closing.has_left(member) || std::ranges::count(pending.coordinators, member) > 0) continue;
    coordinator = member;
    break;
  }
  pending.coordinators.push_back(coordinator);
  pending.until = now + tuning::kDiagnosis + tuning::kReplyTime;
  tell(coordinator, pending.report);
}

Time Supervisor::tend_diagnoses(Time now) {
  constexpr auto kRequestInterval = tuning::kDiagnosis / 10;
  for (auto& [id, pending] : reports_) {
    const int coordinator = pending.coordinators.back();
    if (coordinator == config_.rank) continue;
    if (now >= pending.until || groups_.find(id)->closing().has_left(coordinator))
      send_report(pending, now);
  }
  std::vector<notices::Failed> verdicts;
  for (auto& [id, diagnosis] : diagnoses_) {
    std::vector<int> ranks = diagnosis.to_ask();
    std::erase_if(ranks, [&](int rank) { return network_.state(rank) != PeerState::kPresent; });
    if (ranks.empty() || now >= diagnosis.deadline) {
      const Failure found = diagnosis.verdict();
      const bool is_own = found.code == FailureCode::kMismatch;
      verdicts.push_back(
          {id, diagnosis.members(), is_own ? found : root_causes_.trace_back(id, found)});
    } else if (now >= diagnosis.next_request) {
      diagnosis.next_request = now + kRequestInterval;
      for (const int rank : ranks) tell(rank, notices::StatusRequest{id, diagnosis.sequence()});
    }
  }
  for (const notices::Failed& verdict : verdicts) fail(verdict);
  return reports_.empty() && diagnoses_.empty() ? kNever : now + kRequestInterval;
}

void Supervisor::on_notice(int from, ConstBytes bytes) {
  std::optional<notices::Notice> notice = notices::decode(bytes, config_.size());
  if (!notice) return detector_.on_garbage(from);
  std::visit([&](auto& each) { on(from, each); }, *notice);
}

Group* Supervisor::group_asked_about(int from, GroupId id) {
  if (const auto known = failures_.find(id); known != failures_.end())
    tell(from, notices::Failed{id, {}, known->second.verdict->failure});
  Group* const group = groups_.find(id);
  if (!group) tell(from, notices::Closed{id});
  return group;
}

void Supervisor::on(int from, notices::Closed& notice) {
  if (const auto diagnosis = diagnoses_.find(notice.group); diagnosis != diagnoses_.end())
    diagnosis->second.remove(from);
  Group* const group = groups_.find(notice.group);
  if (!group || from == config_.rank) return;
  group->on_gone(from);
  events_.push({.kind = RANKWISE_EVENT_LEFT, .group = notice.group, .rank = from});
}

void Supervisor::on(int from, notices::Waiting& notice) {
  if (Group* const group = group_asked_about(from, notice.group)) group->compare(from, notice.call);
}

void Supervisor::on(int from, notices::FaultReport& notice) {
  if (!group_asked_about(from, notice.group) || failures_.contains(notice.group)) return;
  if (!losses_.contains(notice.group))
    diagnoses_.try_emplace(notice.group, config_, notice, clock_.now());
}

void Supervisor::on(int from, notices::StatusRequest& notice) {
  Group* const group = group_asked_about(from, notice.group);
  if (!group) return;
  tell(from, notices::StatusReply{notice.group, group->history().called(),
                                  group->signature_of(notice.sequence), describe_activity(*group),
                                  awaited_members(*group, group->awaited()), group->hint()});
}

void Supervisor::on(int from, notices::StatusReply& notice) {
  const auto diagnosis = diagnoses_.find(notice.group);
  if (diagnosis != diagnoses_.end()) diagnosis->second.add_reply(from, std::move(notice));
}

void Supervisor::on(int, notices::Failed& notice) {
  if (!notice.members.empty()) return fail(std::move(notice));
  Group* const group = groups_.find(notice.group);
  if (group && group->is_open()) return fail(*group, std::move(notice.failure));
  fail_here(notice.group, notice.failure);
}

void Supervisor::on(int from, notices::Recovery& notice) {
  if (!groups_.find(notice.group)) return tell(from, notices::Closed{notice.group});
  events_.push({.kind = RANKWISE_EVENT_RECOVERY,
                .group = notice.group,
                .rank = from,
                .bytes = std::move(notice.bytes)});
}

}  // namespace rankwise
