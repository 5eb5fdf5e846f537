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
  return losses_.try_emplace(group.id(), PendingLoss{std::move(report)}).first->second;
}

void Supervisor::on(int from, notices::LossReport& notice) {
  Group* const group = group_asked_about(from, notice.group);
  if (!group || failures_.contains(notice.group)) return;
  begin_loss(*group, std::move(notice)).reporters.insert(from);
}

bool Supervisor::has_verdict(PendingLoss& loss) {
  const CloseHandshake& closing = groups_.find(loss.report.group)->closing();
  const auto is_gone = [&](int member) {
    return member != config_.rank &&
           (network_.state(member) != PeerState::kPresent || closing.has_left(member));
  };
  const auto report_to = [&](int member) {
    if (loss.told.insert(member).second) tell(member, loss.report);
  };
  const std::vector<int>& members = loss.report.members;
  const auto coordinator = std::ranges::find_if_not(members, is_gone);
  if (coordinator != members.end() && *coordinator != config_.rank) {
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
  std::vector<notices::LossReport> verdicts;
  for (auto& [id, loss] : losses_) {
    if (loss.is_overdue || has_verdict(loss)) verdicts.push_back(loss.report);
  }
  for (const auto& [id, members, failure] : verdicts) fail({id, members, failure});
}

}  // namespace rankwise
