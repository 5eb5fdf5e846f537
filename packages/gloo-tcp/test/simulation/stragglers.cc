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

}  // namespace
}  // namespace rankwise::simulation
