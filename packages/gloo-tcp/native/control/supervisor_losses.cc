// One cause for a group that has lost ranks or links, in whatever order its members find them.
//
// The coordinator is the first member that is not lost, and its first loss is the cause. One that
// takes over must not contradict a verdict that has reached only some. So it waits until each
// member has either answered with that verdict, or reported to it and thus given up on the earlier
// ones. There is no deadline in this: a member that does not answer is itself lost in time.
#include "control/supervisor.h"

namespace rankwise {

Supervisor::PendingLoss& Supervisor::begin_loss(Group& group, notices::LossReport report) {
  group.halt();
  reports_.erase(group.id());
  diagnoses_.erase(group.id());
  return losses_.try_emplace(group.id(), PendingLoss{std::move(report), clock_.now()})
      .first->second;
}

void Supervisor::on(int from, notices::LossReport& notice) {
  Group* const group = group_asked_about(from, notice.group);
  if (!group || failures_.contains(notice.group)) return;
  if (group->closing().leaving()) return tell(from, notices::Closed{notice.group});
  begin_loss(*group, std::move(notice)).reporters.insert(from);
}

// The verdict waits until both ends of the link have the new stream, or the second to get it would
// halt the group that a shrink has made by then. The end that dials is the second.
void Supervisor::on_data_lost(int rank, uint64_t number) {
  detector_.on_data_lost(rank, number);
  if (config_.rank < rank) return tell(rank, notices::Restarted{number});
  restarts_[rank] = number;
}

void Supervisor::on(int from, notices::Restarted& notice) {
  if (restarts_.contains(from) && restarts_[from] == notice.number) restarts_.erase(from);
}

bool Supervisor::has_verdict(PendingLoss& loss) {
  const CloseHandshake& closing = groups_.find(loss.report.group)->closing();
  // Others pass over a member that they have seen leave, so it has to pass over itself.
  const auto is_gone = [&](int member) {
    if (member == config_.rank) return closing.leaving();
    return network_.state(member) != PeerState::kPresent || closing.has_left(member);
  };
  const auto report_to = [&](int member) {
    if (loss.told.insert(member).second) tell(member, loss.report);
  };
  const std::vector<int>& members = loss.report.members;
  const auto coordinator = std::ranges::find_if_not(members, is_gone);
  if (coordinator != members.end() && *coordinator != config_.rank) {
    // It has most likely heard of the loss too, which spares it a connection from every member.
    if (network_.in_contact(*coordinator) || clock_.now() - loss.since >= tuning::kReplyTime)
      report_to(*coordinator);
    return false;
  }
  if (coordinator == members.begin()) return true;
  bool has_all = true;
  for (const int member : members) {
    if (member == config_.rank || is_gone(member) || loss.reporters.contains(member)) continue;
    report_to(member);
    has_all = false;
  }
  return has_all;
}

void Supervisor::tend_losses() {
  std::erase_if(restarts_, [this](const auto& entry) { return !network_.in_contact(entry.first); });
  std::vector<notices::LossReport> verdicts;
  for (auto& [id, loss] : losses_) {
    if (loss.is_overdue || (restarts_.empty() && has_verdict(loss)))
      verdicts.push_back(loss.report);
  }
  for (const auto& [id, members, failure] : verdicts) fail({id, members, failure});
}

}  // namespace rankwise
