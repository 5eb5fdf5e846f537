// Watches over calls that do not end, and brings every member of a failed group to the same
// failure.
#pragma once

#include "engine/supervision/inquest.h"
#include "engine/supervision/liveness.h"

namespace rankwise {

class Supervisor final : public NetworkListener {
 public:
  /// Only keeps the references: `network` may not have been constructed yet.
  Supervisor(const Config& config, Network& network, Groups& groups, Events& events);

  Liveness& liveness() { return liveness_; }

  void on_opened(Group& group);
  void on_closed(Group& group);
  /// Starts the operation's clock, when it has not ended at once.
  void time(Operation& operation, Time now);
  void take_up(GroupId id, Complaint complaint);
  /// Fails the group here and tells everyone, unless it has failed already.
  void fail(GroupId id, const Failure& failure);
  /// Gives the time at which it wants to be called again.
  Time tend(Time now);

  void on_notice(int from, ConstBytes bytes) override;
  void on_refused(int rank) override { liveness_.on_departed(rank); }
  void on_disconnected(int rank, bool by_peer) override {
    liveness_.on_disconnected(rank, by_peer);
  }

 private:
  /// A complaint that has gone to an arbiter, and goes to another if nothing comes of that.
  struct Referral {
    notices::Accusation accusation;
    std::vector<int> arbiters{};  ///< Those tried so far.
    Time until{};
  };
  struct Session {
    Inquest inquest;
    Time until, next_question{};
  };

  void tell(int rank, notices::Notice notice) {
    network_.tell(rank, notices::encode(std::move(notice)));
  }
  void fail_here(GroupId id, const Failure& failure);
  void check_deadlines(Group& group, Time now);
  void warn_of_wait(Group& group, Operation& operation, Time now);
  void probe(Group& group, Time now);
  std::string describe_wait(Duration waited) const;
  std::vector<int> awaited_members(const Group& group, std::vector<int> awaited) const;
  void refer(Referral& referral, Time now);
  Time tend_inquests(Time now);
  std::string describe_activity(const Group& group);
  /// Null, after telling the sender so, if the group has been closed here.
  Group* group_asked_about(int from, GroupId id);

  void on(int from, notices::Heartbeat&);
  void on(int from, notices::Goodbye&);
  void on(int from, notices::Exiting&);
  void on(int from, notices::Closed& notice);
  void on(int from, notices::Waiting& notice);
  void on(int from, notices::Accusation& notice);
  void on(int from, notices::Question& notice);
  void on(int from, notices::Testimony& notice);
  void on(int from, notices::Failed& notice);
  void on(int from, notices::Parley& notice);
  void on(int, const auto& about_liveness)
    requires requires(Liveness liveness) { liveness.on(about_liveness); }
  {
    liveness_.on(about_liveness);
  }

  const Config& config_;
  Network& network_;
  Groups& groups_;
  Events& events_;
  Aftermath aftermath_;
  Liveness liveness_;
  Time next_tick_{}, next_deadline_ = kNever, next_scan_{};
  bool probe_is_due_ = false;
  std::unordered_map<GroupId, std::shared_ptr<const Failure>> failures_;
  std::map<GroupId, Referral> referrals_;
  std::map<GroupId, Session> sessions_;
};

}  // namespace rankwise
