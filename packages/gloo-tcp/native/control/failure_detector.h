// Heartbeats, and the news that a rank or a link is lost, which fails every group that holds it.
//
// A peer's heartbeats count only while it acknowledges this rank's, so a rank that cannot hear is
// silent too. A peer that does not answer but is heard through others is behind a cut link.
#pragma once

#include <map>
#include <set>

#include "control/liveness.h"
#include "control/notices.h"
#include "control/root_cause_tracker.h"
#include "engine/events.h"
#include "group/groups.h"

namespace rankwise {

inline constexpr char kExitedEarly[] = "exited without closing its groups. Its own output says why";

/// Tells every peer in contact. Each passes on what is new to it.
void flood(Network& network, int own_rank, const notices::Notice& notice);

class FailureDetector {
 public:
  using ReportLoss = std::function<void(Group&, const Failure&)>;

  FailureDetector(const Config& config, RunningClock& clock, Network& network, Groups& groups,
                  Events& events, RootCauseTracker& root_causes, ReportLoss report_loss)
      : config_(config),
        clock_(clock),
        network_(network),
        groups_(groups),
        events_(events),
        root_causes_(root_causes),
        report_loss_(std::move(report_loss)) {}

  /// Until then other ranks may still be starting, and only a connected one has to answer.
  void expect_everyone() { everyone_started_ = true; }
  /// Brings a new group up to date with the ranks that are gone.
  void on_opened(Group& group);

  void shorten_timeout(Duration timeout) { timeout_ = std::min(timeout_, timeout); }
  Duration tick_interval() const;
  /// Whether a notice from any connected peer would have been read by now.
  bool hears_every_peer() const;
  /// To be called whenever the background thread wakes, before it reads anything.
  void keep_time();
  void tick(Time now);
  void say_goodbye();

  void on_exiting(int rank) { exiting_.insert(rank); }
  void on_gone(const Peer& peer);
  void on_data_lost(int rank, uint64_t number);
  void on_unreachable(int rank, const std::string& reason);
  void on_garbage(int rank);
  void on_heartbeat(int from, const notices::Heartbeat& notice);
  void on(const notices::LinkCut& notice);
  void on(const notices::Died& notice);
  void on(const notices::Silent& notice);

 private:
  struct Watch {
    Time since;               ///< The peer has had to answer from then.
    bool is_overdue = false;  ///< A notice to it is, and a new connection has been asked for.
    Time data_checked = since;
    /// How long its data link has had no connection, and has delivered nothing of what was written.
    Duration without_path{}, stuck{};
    uint64_t data_read = 0;
    uint64_t data_written = 0;  ///< As the peer last said.
  };

  Duration heartbeat_interval() const;
  /// A silence of this length is looked into.
  Duration suspicion_time() const;
  /// Heartbeats can be an interval apart, so a silence has lasted the timeout only after this.
  Duration longest_silence() const { return timeout_ + heartbeat_interval(); }
  Watch& watch_of(int rank, Time now);
  Duration unanswered_for(const Peer& peer, Time now);
  void send_heartbeats(const std::vector<uint32_t>& counts);
  void watch_member(int rank, Time now);
  bool seems_to_have_left(const Peer& peer, Time now) const;
  void watch_control(Peer& peer, Time now);
  void watch_data(Peer& peer, Time now);

  // Verdicts, in failure_detector_verdicts.cc.
  Failure link_failure(int other, const std::string& what) const;
  Failure silence_of(int rank) const;
  bool was_away_from(const std::vector<int>& ranks) const;
  /// The event tells `shrink()` whether that is proven.
  void on_departed(int rank, rankwise_event_kind event = RANKWISE_EVENT_DEAD);
  void lose(const std::vector<Failure>& losses, PeerState state, bool is_voluntary = false);
  void give_up_on(int rank, PeerState state, const Failure& failure);
  void fail_groups_holding(const Failure& failure, bool is_voluntary = false);

  const Config& config_;
  RunningClock& clock_;
  Network& network_;
  Groups& groups_;
  Events& events_;
  RootCauseTracker& root_causes_;
  ReportLoss report_loss_;
  Duration timeout_ = config_.heartbeat_timeout;
  Liveness liveness_{config_.rank, config_.size(), clock_.now()};
  bool everyone_started_ = false;
  Time last_heartbeat_{};
  Time urgent_until_{};     ///< A verdict may be near, so there is a heartbeat at every tick.
  Time returning_until_{};  ///< This process was stopped for long, and is catching up.
  std::set<int> silent_before_stop_;
  std::map<int, Watch> watches_;
  std::set<int> exiting_;
  std::set<std::pair<int, int>> cuts_heard_;
  std::map<int, Failure> losses_;  ///< Why each rank was given up.
};

}  // namespace rankwise
