// Data planes: their reports are taken in, and after a failure they are halted and then aborted.
#include "control/supervisor.h"

namespace rankwise {

void Supervisor::attach(Group& group, const rankwise_data_plane& hooks,
                        std::function<void(bool)> on_report) {
  const auto note_and_pass_on = [this, id = group.id(), on_report](bool is_job) {
    {
      const std::lock_guard lock(reporting_mutex_);
      reporting_.push_back(id);
    }
    on_report(is_job);
  };
  group.attach(planes_[group.id()].plane = std::make_shared<DataPlane>(hooks, note_and_pass_on));
  if (hooks.heartbeat_timeout_ms > 0) {
    detector_.shorten_timeout(from_milliseconds(hooks.heartbeat_timeout_ms));
    next_tick_ = {};
  }
  if (group.failure()) halt_data_plane(group);
}

void Supervisor::take_reports() {
  std::unique_lock lock(reporting_mutex_);
  const std::vector<GroupId> reporting = std::exchange(reporting_, {});
  lock.unlock();
  for (const GroupId id : reporting) {
    if (!planes_.contains(id)) continue;
    Attachment& attached = planes_.at(id);
    DataPlane::Reports reports = attached.plane->take_reports();
    Group* const group = groups_.find(id);
    if (!group && reports.closed) planes_.erase(id);
    if (!group) continue;
    for (auto& [rank, bytes] : reports.messages) {
      if (rank >= 0 && rank < std::ssize(group->members()))
        tell(group->members()[rank], notices::ForDataPlane{id, std::move(bytes)});
    }
    if (reports.error && attached.error_at == kNever) {
      attached.error = std::move(*reports.error);
      attached.error_at = clock_.now();
      group->halt();
    }
    std::ranges::copy(reports.finished, std::back_inserter(attached.finished));
    finish_jobs(*group, attached);
    if (reports.error || !attached.finished.empty()) planes_to_tend_.insert(id);
  }
}

// The lease runs in real time, read after the report: a job may have finished during a freeze.
bool Supervisor::finish_jobs(Group& group, Attachment& attached) {
  if (attached.finished.empty() || !(lease_.holds(Clock::now()) || group.halted())) return false;
  for (const uint32_t job : std::exchange(attached.finished, {})) group.on_job_finished(job);
  return true;
}

// Each member is told directly, since it has to hear from this very rank that it has halted.
void Supervisor::halt_data_plane(Group& group) {
  Attachment& attached = planes_.at(group.id());
  attached.plane->halt(*group.failure());
  for (const int member : group.members()) {
    if (member != config_.rank) tell(member, notices::Halted{group.id(), group.failure()->failure});
  }
  attached.quiesce.begin(clock_.now());
  planes_to_tend_.insert(group.id());
}

void Supervisor::on(int from, notices::Halted& notice) {
  if (!groups_.find(notice.group)) return tell(from, notices::Closed{notice.group});
  fail_here(notice.group, notice.failure);
  const auto attached = planes_.find(notice.group);
  attached == planes_.end() ? tell(from, notice) : attached->second.quiesce.on_halted(from);
}

void Supervisor::on(int from, notices::ForDataPlane& notice) {
  if (Group* const group = groups_.find(notice.group))
    group->deliver_to_data_plane({from, std::move(notice.bytes)});
}

Time Supervisor::tend_data_planes(Time now) {
  Time next = kNever;
  for (const GroupId id : std::exchange(planes_to_tend_, {})) {
    Group* const group = groups_.find(id);
    if (!group) continue;
    Attachment& attached = planes_.at(id);
    if (finish_jobs(*group, attached)) next = now;
    // A peer's death or abort can cause the error, so wait for a notice of that first.
    if (attached.error_at != kNever && now - attached.error_at >= tuning::kDataPlaneErrorGrace) {
      const std::string message =
          attached.plane->name + " failed on " + config_.name(config_.rank) + ": " + attached.error;
      // With the running call's number, since a mismatch can cause the error too.
      const uint64_t sequence = group->running() ? group->running()->envelope.sequence : 0;
      on_fault(
          {id, group->members(), {FailureCode::kBackend, {config_.rank}, message}, sequence, {}});
    }
    if (attached.quiesce.is_over(*group, now)) attached.plane->abort();
    if (group->halted() ? !attached.plane->is_aborted() : !attached.finished.empty())
      planes_to_tend_.insert(id);
  }
  return next;
}

}  // namespace rankwise
