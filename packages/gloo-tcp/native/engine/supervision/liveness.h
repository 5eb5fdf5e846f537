// Heartbeats, and the news that a rank or a link is gone, which fails every group that holds it.
//
// A peer that has been silent for half the timeout is hailed through the other ranks. If it is
// still silent at the timeout, its answer to that tells a cut link from a lost rank.
#pragma once

#include <map>
#include <set>

#include "engine/events.h"
#include "engine/group/groups.h"
#include "engine/supervision/aftermath.h"
#include "engine/supervision/notices.h"

namespace rankwise {

/// Tells every peer in contact. Each passes on what is new to it.
void flood(Network& network, int own_rank, const notices::Notice& notice);

class Liveness {
 public:
  using FailGroup = std::function<void(Group&, const Failure&)>;

  Liveness(const Config& config, Network& network, Groups& groups, Events& events,
           Aftermath& aftermath, FailGroup fail_group)
      : config_(config),
        network_(network),
        groups_(groups),
        events_(events),
        aftermath_(aftermath),
        fail_group_(std::move(fail_group)) {}

  /// Until then other ranks may still be starting, and only a connected one has to answer.
  void expect_everyone() { everyone_started_ = true; }
  /// Brings a new group up to date with the ranks that are gone. Gives its failure, if it has one.
  const Failure* brief(Group& group);

  Duration tick_interval() const;
  void tick(Time now);

  void on_exiting(int rank) { watches_[rank].exiting = true; }
  void on_departed(int rank);
  void on_disconnected(int rank, bool by_peer);
  void on(const notices::Hail& notice);
  void on(const notices::Alive& notice);
  void on(const notices::LinkCut& notice);
  void on(const notices::Lost& notice);

 private:
  struct Watch {
    std::optional<Time> hailed_at;  ///< By this rank, during the present silence.
    bool answered = false;
    uint64_t latest_hail = 0, latest_answer = 0;  ///< From anyone.
    Time broken_since = kNever;
    bool exiting = false;
  };

  void watch_peer(Peer& peer, Time now);
  void give_verdict_on_silence(int rank);
  void declare_lost(int rank, notices::Lost::Manner manner, const std::string& what);
  void declare_cut(int other, const std::string& what);
  void give_up_on(int rank, Fate fate, const Failure& failure);
  void fail_groups_holding(const Failure& failure, bool is_voluntary = false);

  const Config& config_;
  Network& network_;
  Groups& groups_;
  Events& events_;
  Aftermath& aftermath_;
  FailGroup fail_group_;
  bool everyone_started_ = false;
  Time last_tick_ = Clock::now(), last_heartbeat_{};
  std::map<int, Watch> watches_;
  std::set<std::pair<int, int>> cuts_heard_;
  std::map<int, Failure> losses_;
};

}  // namespace rankwise
