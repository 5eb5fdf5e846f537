// Scenarios of ranks that stay after others have left in order, in jobs too large for all to be
// connected.
#include "cluster.h"

namespace rankwise::simulation {
namespace {

void leave_together(Cluster& cluster, const Ranks& ranks) {
  expect_ends(cluster.call(ranks, RANKWISE_CLOSE), 2s);
  for (const int rank : ranks) cluster[rank].stop();
}

const Scenario straggler_paused("a straggler's pause brings no blame on those that left", [] {
  Cluster cluster(16);
  cluster.open(1, {0, 1});
  leave_together(cluster, cluster.all_but({0, 1}));
  run_for(2 * kHeartbeatTimeout);
  cluster[1].freeze();
  run_for(kHeartbeatTimeout - 2s);
  cluster[1].thaw();
  run_for(2 * kHeartbeatTimeout);
  check(cluster[0].verdicts.empty(), "no group fails");
  cluster.expect_working({0, 1}, 1);
});

const Scenario straggler_frozen("a frozen straggler is named, and not those that left", [] {
  Cluster cluster(16);
  leave_together(cluster, cluster.all_but({0, 15}));
  run_for(5s);
  cluster[15].freeze();
  cluster.expect_verdict(
      {0}, now(),
      {FailureCode::kPeerLost, {15}, "has not answered", kEarliestSilence, kLatestSilence});
});

const Scenario straggler_killed(
    "a killed straggler is named without a wait for those that left", [] {
      Cluster cluster(16);
      leave_together(cluster, cluster.all_but({0, 1}));
      run_for(5s);
      cluster[0].kill();
      cluster.expect_verdict({1}, now(), {FailureCode::kPeerLost, {0}, "was killed", 0s, 1s});
    });

const Scenario long_gone("a call with a rank on another host that has left says so", [] {
  Cluster cluster(16);
  leave_together(cluster, cluster.all_but({0}));
  run_for(5s);
  cluster[0].call(RANKWISE_RECV, {.peer = 5});
  cluster.expect_verdict({0}, now(), {FailureCode::kPeerLost, {5}, "closed the group", 0s, 2s});
});

const Scenario half_connected(
    "a rank that leaves while it is being dialed is not called killed", [] {
      Cluster cluster(12, {.hosts = std::vector<int>(12, 0)});
      expect_ends(cluster.call({3}, RANKWISE_CLOSE), 2s);
      cluster[0].call(RANKWISE_RECV, {.peer = 3});
      simulator().run_until([&] { return cluster[3].engine->network_.in_contact(0); }, 1s);
      cluster[3].stop();
      cluster.expect_verdict({0}, now(), {FailureCode::kPeerLost, {3}, "closed the group", 0s, 1s});
    });

const Scenario last_listener("a listener ends when ranks that it never met have left", [] {
  Cluster cluster(16);
  const Outcome& listener = cluster[0].call(RANKWISE_MESSAGES, {.peer = kAnyRank});
  run_for(5s);
  check(!cluster[0].engine->network_.in_contact(3), "a listener dials nobody while others stay");
  leave_together(cluster, cluster.all_but({0, 5}));
  run_for(5s);
  check(!listener.has_ended(), "the listener waits for the last of the others");
  leave_together(cluster, {5});
  expect_ends({&listener}, 1s);
  check(cluster[0].verdicts.empty(), "no group fails");
});

const Scenario listener_dials("a listener does not blame a rank that leaves as it is dialed", [] {
  Cluster cluster(16);
  const Outcome& listener = cluster[0].call(RANKWISE_MESSAGES, {.peer = kAnyRank});
  expect_ends(cluster.call({5}, RANKWISE_CLOSE), 2s);
  leave_together(cluster, cluster.all_but({0, 5}));
  simulator().run_until([&] { return cluster[0].engine->network_.in_contact(5); }, 1s);
  run_for(simulator().up_to(8 * kLongestDelay));
  cluster[5].stop();
  expect_ends({&listener}, 4s);
});

const Scenario closed_unmet("a listener and a probe end when ranks closed before any contact", [] {
  Cluster cluster(16);
  cluster.open(1, {0, 3, 5, 7});
  expect_ends(cluster.call({3, 5, 7}, RANKWISE_CLOSE, {.group = 1}), kPrompt);
  // A connection that is made afterwards brings no news of the close.
  expect_ends(cluster.call({3}, RANKWISE_SEND, {.peer = 0}), 1s);
  expect_ends(cluster.call({0}, RANKWISE_PROBE, {.group = 1, .peer = 3}), 1s);
  expect_ends(cluster.call({0}, RANKWISE_MESSAGES, {.group = 1, .peer = kAnyRank}), 2s);
  cluster.expect_working(cluster.all());
});

const Scenario last_receiver("a receive from any rank says that all the others have left", [] {
  Cluster cluster(16);
  leave_together(cluster, cluster.all_but({0}));
  cluster[0].call(RANKWISE_RECV, {.peer = kAnyRank});
  cluster.expect_verdict(
      {0}, now(), {FailureCode::kPeerLost, cluster.all_but({0}), "closed the group", 0s, 3s});
});

}  // namespace
}  // namespace rankwise::simulation
