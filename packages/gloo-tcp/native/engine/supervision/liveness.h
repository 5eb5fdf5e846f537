// Heartbeats, and the news that a rank or a link is gone. A lost rank fails every group that holds
// it.
#pragma once

#include <map>
#include <set>

#include "engine/events.h"
#include "engine/group/groups.h"
#include "engine/supervision/notices.h"

namespace rankwise {

/// Tells every peer in contact. Each passes on what is new to it.
void flood(Network& network, int own_rank, const notices::Notice& notice);

class Liveness {
 public:
  using FailGroup = std::function<void(Group&, const Failure&)>;

  Liveness(const Config& config, Network& network, Groups& groups, Events& events,
           FailGroup fail_group)
      : config_(config),
        network_(network),
        groups_(groups),
        events_(events),
        fail_group_(std::move(fail_group)) {}

  /// Until then other ranks may still be starting, and only a connected one has to answer.
  void expect_everyone() { everyone_started_ = true; }
  /// Brings a new group up to date with the ranks that are gone. Gives its failure, if it has one.
  const Failure* brief(Group& group);

  Duration tick_interval() const;
  void tick(Time now);

  void on_departed(int rank);
  void on_disconnected(int rank, bool by_peer);
  void on(const notices::Suspected& notice);
  void on(const notices::LinkCut& notice);
  void on(const notices::Lost& notice);

 private:
  void watch_peer(Peer& peer, Time now);
  void suspect(int rank, Time now);
  void declare_cut(int other, const std::string& what);
  void give_up_on(int rank, Fate fate, const Failure& failure);
  void fail_groups_holding(const Failure& failure);

  const Config& config_;
  Network& network_;
  Groups& groups_;
  Events& events_;
  FailGroup fail_group_;
  bool everyone_started_ = false;
  Time last_tick_ = Clock::now(), last_heartbeat_{};
  std::map<int, Time> suspected_since_, broken_since_;
  std::set<std::pair<int, int>> suspicions_heard_, cuts_heard_;
  std::map<int, Failure> losses_;
};

}  // namespace rankwise
