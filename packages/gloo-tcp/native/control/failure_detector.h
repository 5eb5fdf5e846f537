// Heartbeats, and the news that a rank or a link is gone, which fails every group that holds it.
//
// A peer that has been silent for half the timeout is pinged through the other ranks, as in SWIM
// (Das et al., 2002). If it is still silent at the timeout, its answer to that tells a cut link
// from a lost rank.
#pragma once

#include <map>
#include <set>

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
  using FailGroup = std::function<void(Group&, const Failure&)>;

  FailureDetector(const Config& config, Network& network, Groups& groups, Events& events,
                  RootCauseTracker& root_causes, FailGroup fail_group)
      : config_(config),
        network_(network),
        groups_(groups),
        events_(events),
        root_causes_(root_causes),
        fail_group_(std::move(fail_group)) {}

  /// Until then other ranks may still be starting, and only a connected one has to answer.
  void expect_everyone() { everyone_started_ = true; }
  /// Brings a new group up to date with the ranks that are gone. Gives its failure, if it has one.
  const Failure* failure_of_new(Group& group);

  void shorten_timeout(Duration timeout) { timeout_ = std::min(timeout_, timeout); }
  Duration heartbeat_interval() const {
    return std::min<Duration>(timeout_ / 8, std::chrono::seconds(1));
  }
  Duration tick_interval() const;
  void tick(Time now);

  void on_exiting(int rank) { watches_[rank].exiting = true; }
  void on_departed(int rank);
  void on_disconnected(int rank, bool by_peer);
  void on(const notices::IndirectPing& notice);
  void on(const notices::IndirectAck& notice);
  void on(const notices::LinkCut& notice);
  void on(const notices::Lost& notice);

 private:
  struct Watch {
    std::optional<Time> pinged_at;  ///< By this rank, during the present silence.
    bool answered = false;
    uint64_t latest_ping = 0, latest_ack = 0;  ///< From anyone.
    Time broken_since = kNever;
    bool exiting = false;
  };

  void watch_peer(Peer& peer, Time now);
  void give_verdict_on_silence(int rank);
  void declare_lost(int rank, notices::Lost::Manner manner, const std::string& what);
  void declare_cut(int other, const std::string& what);
  void give_up_on(int rank, PeerState state, const Failure& failure);
  void fail_groups_holding(const Failure& failure, bool is_voluntary = false);

  const Config& config_;
  Network& network_;
  Groups& groups_;
  Events& events_;
  RootCauseTracker& root_causes_;
  FailGroup fail_group_;
  Duration timeout_ = config_.heartbeat_timeout;
  bool everyone_started_ = false;
  Time last_tick_ = Clock::now(), last_heartbeat_{};
  std::map<int, Watch> watches_;
  std::set<std::pair<int, int>> cuts_heard_;
  std::map<int, Failure> losses_;
};

}  // namespace rankwise
