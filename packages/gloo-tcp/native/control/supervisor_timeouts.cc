// Calls that go on waiting: they are compared with their peers', then warned of, then timed out.
#include "control/supervisor.h"

namespace rankwise {
namespace {

Duration timeout_of(const Operation& operation) {
  return from_milliseconds(operation.call().timeout_ms);
}

/// A queued collective waits for whatever the running one waits for.
const Operation& blocker_of(const Group& group, const Operation& operation) {
  return operation.envelope.sequence != 0 ? *group.running() : operation;
}

std::string describe_group(const Group& group) {
  return group.id() == 0 ? "the world" : "the group of " + describe_ranks(group.members());
}

std::string describe_numbered(const Signature& call) {
  const uint64_t sequence = call.envelope.sequence;
  return describe(call) + (sequence == 0 ? "" : ", collective #" + std::to_string(sequence));
}

std::string describe_call(const Group& group, const Operation& operation) {
  return describe_numbered(operation.signature()) +
         (group.id() == 0 ? "" : " of " + describe_group(group));
}

}  // namespace

void Supervisor::time(Operation& operation, Time now) {
  operation.waiting_since = std::min(operation.waiting_since, now);
  next_deadline_ = std::min(next_deadline_, operation.waiting_since + timeout_of(operation));
}

Time Supervisor::tend(Time now) {
  const bool tick = now >= next_tick_;
  if (tick) {
    next_tick_ = now + detector_.tick_interval();
    detector_.tick(now);
    if (detector_.hears_every_peer()) lease_.renew(Clock::now());
    std::erase_if(failures_, [&](const auto& known) {
      return now - known.second.since > tuning::kRootCauseWindow && !groups_.holds(known.first);
    });
    next_deadline_ = now;
    showing_is_due_ = true;
  }
  if (now >= std::max(next_deadline_, next_scan_)) {
    next_deadline_ = kNever;
    next_scan_ = now;
    const bool shows = std::exchange(showing_is_due_, false);
    const bool shows_all = shows && now >= next_showing_of_all_;
    if (shows_all) next_showing_of_all_ = now + tuning::kListenerShowing;
    for (Group* group : groups_.all_open()) {
      if (!group->halted() || losses_.contains(group->id())) check_deadlines(*group, now);
      if (!group->halted() && shows) show_waiting_calls(*group, now, shows_all);
    }
  }
  tend_losses();
  return std::min({next_tick_, std::max(next_deadline_, next_scan_), tend_diagnoses(now),
                   tend_data_planes(now)});
}

void Supervisor::check_deadlines(Group& group, Time now) {
  const Operation* overdue = nullptr;
  group.for_each_pending([&](Operation& operation) {
    next_scan_ += tuning::kScanIntervalPerCall;
    if (operation.cancelled) return;
    time(operation, now);
    const Duration waited = now - operation.waiting_since, timeout = timeout_of(operation);
    if (operation.may_give_up()) {
      if (waited >= timeout) group.cancel(operation);
    } else if (waited >= timeout) {
      if (!overdue) overdue = &operation;
    } else if (waited >= std::min<Duration>(tuning::kLongWait, timeout / 2) && !operation.warned &&
               &blocker_of(group, operation) == &operation) {
      warn_of_wait(group, operation, now);
    }
  });
  if (const auto loss = losses_.find(group.id()); loss != losses_.end()) {
    loss->second.is_overdue = overdue != nullptr;
    return;
  }
  if (group.closing().is_overdue(now)) {
    const std::string message =
        describe_wait(group.closing().timeout()) + " to close " + describe_group(group);
    group.report_fault({FailureCode::kTimeout, {}, message});
  }
  if (!overdue) return;
  const Operation& blocker = blocker_of(group, *overdue);
  const std::string message =
      describe_wait(timeout_of(*overdue)) + " in " + describe_call(group, blocker);
  group.report_fault({FailureCode::kTimeout, {}, message}, blocker.envelope.sequence, &blocker);
}

// One line stands for all of the group's pending sends and receives, of which there may be
// millions.
void Supervisor::warn_of_wait(Group& group, Operation& operation, Time now) {
  const std::vector<int> awaited = awaited_members(group, group.awaited(&operation));
  if (awaited.empty()) return;
  operation.warned = true;
  size_t others = 0;
  if (operation.envelope.sequence == 0) {
    group.for_each_pending([&](Operation& other) {
      if (other.envelope.sequence == 0 && !other.may_give_up())
        others += !std::exchange(other.warned, true);
    });
  }
  config_.warn(describe_wait(now - operation.waiting_since) + " for " + describe_ranks(awaited) +
               " in " + describe_call(group, operation) +
               (others == 0 ? "" : ", with " + std::to_string(others) + " more pending"));
}

// Ranks that each wait for the other send no data, so only this can show that their calls differ.
// It also finds a rank that closed the group before the two were in contact, and so sent no notice.
void Supervisor::show_waiting_calls(Group& group, Time now, bool shows_all) {
  std::set<int> asked;
  group.for_each_pending([&](const Operation& operation) {
    if (now - operation.waiting_since < tuning::kTick / 2) return;
    if (operation.may_give_up() && !shows_all) return;
    std::vector<int> awaited;
    operation.context.add_awaited(awaited);
    for (const int peer : awaited) {
      if (peer == config_.rank || !asked.insert(peer).second) continue;
      for (const int member : peer == kAnyRank ? members_to_ask(group) : std::vector{peer})
        tell(member, notices::Waiting{group.id(), operation.signature()});
    }
  });
}

/// A call that awaits any rank has to learn when all have left. One member that stays rules that
/// out, so the others are dialed only when none that stays is in contact.
std::vector<int> Supervisor::members_to_ask(Group& group) const {
  const std::vector<int>& members = group.members();
  std::vector<int> staying;
  for (size_t step = 1; step < members.size(); step++) {
    const int member = members[(group.rank() + step) % members.size()];
    if (group.closing().has_left(member)) continue;
    if (network_.in_contact(member)) return {member};
    staying.push_back(member);
  }
  return staying;
}

std::string Supervisor::describe_wait(Duration waited) const {
  return "rank " + std::to_string(config_.rank) + " has waited " + describe(waited);
}

/// This rank's last call and what it waits for, as a status reply about `group` gives them.
std::string Supervisor::describe_activity(const Group& group) {
  const Signature* const latest = group.history().latest();
  std::string text = group.is_open() ? "has made no call in this group" : "has not made this group";
  if (latest && latest->envelope.method != Method::kConnect)
    text = "last called " + describe_numbered(*latest);
  for (const Group* other : groups_.all_open()) {
    if (other == &group || other->failure()) continue;
    const std::vector<int> awaited = awaited_members(*other, other->awaited());
    if (!awaited.empty())
      return text + ", and waits for " + describe_ranks(awaited) + " in " + describe_group(*other);
  }
  return text;
}

/// Spells out `kAnyRank`.
std::vector<int> Supervisor::awaited_members(const Group& group, std::vector<int> awaited) const {
  if (std::ranges::find(awaited, kAnyRank) == awaited.end()) return awaited;
  awaited = group.members();
  if (awaited.size() > 1) std::erase(awaited, config_.rank);
  return awaited;
}

}  // namespace rankwise
