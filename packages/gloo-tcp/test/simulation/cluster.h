// Real engines, each in a simulated process, as a scenario drives them.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <source_location>

#include "engine/engine.h"
#include "simulated_network.h"

namespace rankwise::simulation {

using Ranks = std::vector<int>;
using Where = std::source_location;

inline constexpr GroupId kWorld = 0;
/// The defaults of `heartbeatTimeoutMs` and `timeoutMs`.
inline constexpr Duration kHeartbeatTimeout = 30s, kCallTimeout = 600s;
/// Between two ranks. A seed picks its own limit, up to this.
inline constexpr Duration kLongestDelay = 4ms;
/// Time enough for a few messages, one after another, and so for whatever waits for no timer.
inline constexpr Duration kPrompt = 80ms;
/// Silence counts from when a heartbeat was due, and a verdict waits for its witnesses' heartbeats.
inline constexpr Duration kEarliestSilence = kHeartbeatTimeout - 2 * tuning::kTick;
inline constexpr Duration kLatestSilence = kHeartbeatTimeout + 1500ms;

void check(bool holds, const std::string& claim, Where where = Where::current());
void check_between(Duration actual, Duration least, Duration most, const std::string& what,
                   Where where = Where::current());
inline bool has_text(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

struct CallOptions {
  GroupId group = kWorld;
  uint64_t count = 8;  ///< Of int32 elements, which start as 1.
  int peer = 0;
  uint32_t job = 0;
  Duration timeout = kCallTimeout;
};

struct Outcome {
  bool has_ended() const { return time != kNever; }
  bool has_succeeded() const { return has_ended() && !failure; }

  Time time = kNever;
  std::optional<Failure> failure;
  std::vector<int32_t> data;
};

/// Its methods start something on a thread of the rank's process, and return at once.
class Rank {
 public:
  /// Whether it blocks or leaves the call to the engine's thread is up to the seed.
  const Outcome& call(rankwise_method method, CallOptions options = {});
  /// Steps run in the order given.
  void run(std::function<void()> step);
  void abort(GroupId group);
  /// Ends the process by its own doing, with its groups open.
  void exit();
  /// Destroys the engine, which says goodbye if its groups are closed.
  void stop();
  void kill();
  /// As SIGSTOP does, but at a seeded point: it runs the simulation until the process is there.
  void freeze();
  void thaw() { simulator().thaw(process); }

  Process process;
  std::unique_ptr<Engine> engine;
  bool is_killed = false;
  std::map<GroupId, Outcome> verdicts;
  std::set<int> called_dead, called_silent;  ///< What `shrink()` would be told.
  std::vector<std::pair<Time, std::string>> warnings;

 private:
  friend class Cluster;

  void take_events();
  void finish(Operation& operation);

  std::deque<Outcome> outcomes_;
  std::vector<std::unique_ptr<Operation>> requests_;
  size_t steps_given_ = 0, steps_done_ = 0, waiters_ = 0;
  bool is_stopping_ = false;
};

struct ClusterOptions {
  /// Each rank's. Unless given, each has a host of its own, whose number is the rank's.
  std::vector<int> hosts;
  Duration heartbeat_timeout = kHeartbeatTimeout;
};

class Cluster {
 public:
  /// Returns once all have connected, and a seeded while has passed.
  explicit Cluster(int size, const ClusterOptions& options = {});
  ~Cluster() { shut_down(); }
  /// Destroys the engines, and checks that all threads end.
  void shut_down();

  Rank& operator[](int rank) { return ranks_[rank]; }
  Ranks all() const { return all_but({}); }
  Ranks all_but(const Ranks& left_out) const;

  void open(GroupId group, const Ranks& members);
  Hosts hosts_of(const Ranks& ranks) const;
  /// From now on nothing passes between the two ranks' hosts, and neither is told.
  void cut(int one, int other) {
    network_.add_both_ways({kLoss, hosts_of({one}), hosts_of({other})});
  }
  std::vector<const Outcome*> call(const Ranks& ranks, rankwise_method method,
                                   CallOptions options = {});

  struct Expected {
    FailureCode code;
    Ranks ranks;
    std::string text;  ///< A part of the message.
    Duration earliest, latest;
    GroupId group = kWorld;
  };
  /// Runs until each of `ranks` has the verdict, which is due at a time counted from `since`.
  Failure expect_verdict(const Ranks& ranks, Time since, const Expected& expected,
                         Where where = Where::current());
  /// Runs an allReduce, and checks its sum.
  void expect_working(const Ranks& members, GroupId group = kWorld, Where where = Where::current());

 private:
  SimulatedNetwork network_;
  std::deque<Rank> ranks_;
};

/// Runs until the calls have ended, which they must within `limit`: with `failure`, or without any.
void expect_ends(const std::vector<const Outcome*>& calls, Duration limit,
                 const std::optional<Failure>& failure = {}, Where where = Where::current());

inline int any_rank(int size) { return static_cast<int>(simulator().below(size)); }
inline Time now() { return simulator().now(); }
inline void run_for(Duration duration) { simulator().run_for(duration); }

inline std::map<std::string, std::function<void()>> scenarios;

struct Scenario {
  Scenario(const std::string& name, std::function<void()> run) { scenarios.emplace(name, run); }
  /// One for each size.
  Scenario(const std::string& name, const std::vector<int>& sizes, void (*run)(int)) {
    for (const int size : sizes)
      scenarios.emplace(name + ", on " + std::to_string(size) + " ranks", [=] { run(size); });
  }
};

}  // namespace rankwise::simulation
