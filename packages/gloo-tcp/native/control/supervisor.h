// Watches over calls that do not end, and brings every member of a failed group to the same
// failure.
#pragma once

#include "control/diagnosis.h"
#include "control/failure_detector.h"
#include "control/quiesce.h"

namespace rankwise {

class Supervisor final : public NetworkListener {
 public:
  /// Only keeps the references: `network` may not have been constructed yet.
  Supervisor(const Config& config, RunningClock& clock, Network& network, Groups& groups,
             Events& events);

  FailureDetector& detector() { return detector_; }

  void on_opened(Group& group);
  void on_closed(Group& group);
  /// Starts the operation's clock, when it has not ended at once.
  void time(Operation& operation, Time now);
  void on_fault(notices::FaultReport report);
  /// Fails the group here and tells everyone, unless it has failed already.
  void fail(Group& group, Failure failure) {
    fail({group.id(), group.members(), std::move(failure)});
  }
  /// Gives the time at which it wants to be called again.
  Time tend(Time now);

  void attach(Group& group, const rankwise_data_plane& hooks, std::function<void(bool)> on_report);
  /// A data plane outlives its group until it has freed everything.
  bool has_data_plane(GroupId id) const { return planes_.contains(id); }
  bool has_data_planes() const { return !planes_.empty(); }
  void take_reports();

  void on_notice(int from, ConstBytes bytes) override;
  void on_gone(const Peer& peer) override { detector_.on_gone(peer); }
  void on_data_lost(int rank, uint64_t number) override;
  void on_unreachable(int rank, const std::string& reason) override {
    detector_.on_unreachable(rank, reason);
  }

 private:
  /// A report that has gone to a coordinator, and goes to another if nothing comes of that.
  struct PendingReport {
    notices::FaultReport report;
    std::vector<int> coordinators{};  ///< Those tried so far.
    Time until{};
  };
  /// A loss whose group has halted, and waits for its coordinator's verdict.
  struct PendingLoss {
    notices::LossReport report;
    Time since;
    std::set<int> told{}, reporters{};
    bool is_overdue = false;  ///< A call's timeout has come, and it can wait no longer.
  };
  /// Kept for as long as its group is here, or a copy of the notice may still be on its way.
  struct KnownFailure {
    std::shared_ptr<const Verdict> verdict;
    Time since;
  };
  struct Attachment {
    std::shared_ptr<DataPlane> plane;
    Quiesce quiesce;
    std::vector<uint32_t> finished;  ///< Jobs that wait for the lease.
    std::string error;
    Time error_at = kNever;
  };

  void tell(int rank, notices::Notice notice) {
    network_.tell(rank, notices::encode(std::move(notice)));
  }
  void fail(notices::Failed notice);
  void fail_here(GroupId id, const Failure& failure, bool is_member = true);
  PendingLoss& begin_loss(Group& group, notices::LossReport report);
  /// Sends whatever reports are due. True if this rank is to give the verdict now.
  bool has_verdict(PendingLoss& loss);
  void tend_losses();
  void halt_data_plane(Group& group);
  bool finish_jobs(Group& group, Attachment& attached);
  Time tend_data_planes(Time now);
  void check_deadlines(Group& group, Time now);
  void warn_of_wait(Group& group, Operation& operation, Time now);
  /// Probes and listeners are left out unless `shows_all`.
  void show_waiting_calls(Group& group, Time now, bool shows_all);
  std::vector<int> members_to_ask(Group& group) const;
  std::string describe_wait(Duration waited) const;
  std::vector<int> awaited_members(const Group& group, std::vector<int> awaited) const;
  void send_report(PendingReport& pending, Time now);
  Time tend_diagnoses(Time now);
  std::string describe_activity(const Group& group);
  /// Null, after telling the sender so, if the group has been closed here.
  Group* group_asked_about(int from, GroupId id);

  void on(int, notices::Wake&) {}
  void on(int from, notices::Heartbeat& notice) { detector_.on_heartbeat(from, notice); }
  void on(int from, notices::Exiting&) { detector_.on_exiting(from); }
  void on(int from, notices::Restarted& notice);
  void on(int from, notices::Closed& notice);
  void on(int from, notices::Waiting& notice);
  void on(int from, notices::FaultReport& notice);
  void on(int from, notices::StatusRequest& notice);
  void on(int from, notices::StatusReply& notice);
  void on(int from, notices::LossReport& notice);
  void on(int from, notices::Failed& notice);
  void on(int from, notices::Recovery& notice);
  void on(int from, notices::Halted& notice);
  void on(int from, notices::ForDataPlane& notice);
  void on(int, const auto& notice)
    requires requires(FailureDetector detector) { detector.on(notice); }
  {
    detector_.on(notice);
  }

  const Config& config_;
  const RunningClock& clock_;
  Network& network_;
  Groups& groups_;
  Events& events_;
  RootCauseTracker root_causes_;
  FailureDetector detector_;
  Time next_tick_{}, next_deadline_ = kNever, next_scan_{}, next_showing_of_all_{};
  bool showing_is_due_ = false;
  std::unordered_map<GroupId, KnownFailure> failures_;
  std::map<GroupId, PendingReport> reports_;
  std::map<GroupId, Diagnosis> diagnoses_;
  std::map<GroupId, PendingLoss> losses_;
  std::map<int, uint64_t> restarts_;  ///< The `Restarted` that is awaited from each rank.
  Lease lease_;
  std::map<GroupId, Attachment> planes_;
  std::set<GroupId> planes_to_tend_;  ///< Those that wait for the lease, a verdict or the abort.
  std::mutex reporting_mutex_;
  std::vector<GroupId> reporting_;  ///< Those that have posted a report, from any thread.
};

}  // namespace rankwise
