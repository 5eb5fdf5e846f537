// Calls that go on waiting: they are compared with their peers', then warned of, then timed out.
#include "engine/supervision/supervisor.h"

namespace rankwise {
namespace {

Duration timeout_of(const Operation& operation) {
  constexpr double kYearMs = 365 * 24 * 3600e3;
  return std::chrono::duration_cast<Duration>(
      std::chrono::duration<double, std::milli>(std::min(operation.call.timeout_ms, kYearMs)));
}

/// A queued collective waits for whatever the running one waits for.
const Operation& blocker_of(const Group& group, const Operation& operation) {
  return operation.call.sequence != 0 ? *group.running() : operation;
}

std::string describe_group(const Group& group) {
  return group.id() == 0 ? "the world" : "the group of " + describe_ranks(group.members());
}

std::string describe_numbered(const Signature& call) {
  const uint64_t sequence = call.envelope.sequence;
  return describe(call) + (sequence == 0 ? "" : ", collective #" + std::to_string(sequence));
}

std::string describe_call(const Group& group, const Operation& operation) {
  return describe_numbered({operation.envelope, operation.call.label}) +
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
    next_tick_ = now + liveness_.tick_interval();
    liveness_.tick(now);
  }
  if (tick || now >= next_deadline_) {
    next_deadline_ = kNever;
    for (Group* group : groups_.all_open()) {
      if (!group->halted()) check_deadlines(*group, now);
      if (!group->halted() && tick) probe(*group, now);
    }
  }
  return std::min({next_tick_, next_deadline_, tend_inquests(now)});
}

void Supervisor::check_deadlines(Group& group, Time now) {
  const Operation* overdue = nullptr;
  group.for_each_pending([&](Operation& operation) {
    time(operation, now);
    const Duration waited = now - operation.waiting_since, timeout = timeout_of(operation);
    if (waited >= timeout) {
      if (!overdue) overdue = &operation;
    } else if (waited >= std::min<Duration>(tuning::kLongWait, timeout / 2) && !operation.warned &&
               &blocker_of(group, operation) == &operation) {
      const std::vector<int> awaited = awaited_members(group, group.awaited(&operation));
      operation.warned = !awaited.empty();
      if (!operation.warned) return;
      config_.warn(describe_wait(waited) + " for " + describe_ranks(awaited) + " in " +
                   describe_call(group, operation));
    }
  });
  if (!overdue) return;
  const Operation& blocker = blocker_of(group, *overdue);
  const std::string message =
      describe_wait(timeout_of(*overdue)) + " in " + describe_call(group, blocker);
  group.complain({FailureCode::kTimeout, {}, message}, blocker.call.sequence, &blocker);
}

// Ranks that each wait for the other send no data, so only this can show that their calls differ.
void Supervisor::probe(Group& group, Time now) {
  std::set<int> asked;
  group.for_each_pending([&](const Operation& operation) {
    if (now - operation.waiting_since < tuning::kTick / 2) return;
    for (const int peer : group.awaited(&operation)) {
      if (peer == kAnyRank || peer == config_.rank || !asked.insert(peer).second) continue;
      tell(peer, notices::Waiting{group.id(), {operation.envelope, operation.call.label}});
    }
  });
}

std::string Supervisor::describe_wait(Duration waited) const {
  return "rank " + std::to_string(config_.rank) + " has waited " +
         std::to_string(std::chrono::round<std::chrono::milliseconds>(waited).count()) + " ms";
}

/// What this rank has to say for itself when `group` has waited for it.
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
