// Scenarios with a data plane. Each also checks, at every abort, that no rank can be misled by it.
#include "fake_data_plane.h"

namespace rankwise::simulation {
namespace {

/// For a rank that does not say that it has halted: two leases.
constexpr Duration kUnanswered = 1s;
constexpr Duration kNextTick = tuning::kTick + kPrompt;

/// Starts job 1 on every rank. Its calls have been compared, but it does not finish.
std::vector<const Outcome*> start_stalled_job(DataPlaneCluster& cluster) {
  for (const int rank : cluster.all()) cluster.plane(rank).is_stalled = true;
  const auto calls = cluster.start_job(cluster.all(), 1);
  run_for(2 * kPrompt);
  return calls;
}

const Scenario healthy("jobs succeed, and data planes close with no abort", {2, 12}, [](int size) {
  DataPlaneCluster cluster(size);
  for (uint32_t job = 1; job <= 3; job++) {
    expect_ends(cluster.start_job(cluster.all(), job), 2 * kPrompt);
    run_for(simulator().up_to(1s));
  }
  expect_ends(cluster.call(cluster.all(), RANKWISE_CLOSE), 2 * kPrompt);
  for (const int rank : cluster.all()) {
    const FakeDataPlane& plane = cluster.plane(rank);
    check(plane.closed_at != kNever && plane.halted_at == kNever, "a data plane is only closed");
  }
});

const Scenario all_halt("ranks abort as soon as all have halted", {3, 12, 20}, [](int size) {
  DataPlaneCluster cluster(size);
  const auto calls = start_stalled_job(cluster);
  const int culprit = any_rank(size);
  cluster[culprit].abort(kWorld);
  const Failure failure = cluster.expect_verdict(
      cluster.all(), now(), {FailureCode::kAborted, {culprit}, "aborted", 0s, kPrompt});
  cluster.expect_aborts(cluster.all(), 0s, 2 * kPrompt);
  expect_ends(calls, kPrompt, failure);
});

const Scenario dead_peer("an abort does not wait for a killed rank", {3, 12}, [](int size) {
  DataPlaneCluster cluster(size);
  start_stalled_job(cluster);
  const int victim = any_rank(size);
  cluster[victim].kill();
  cluster.expect_aborts(cluster.all_but({victim}), 0s, 2 * kPrompt);
});

const Scenario frozen_peer("an abort waits out a frozen rank's lease", {2, 4, 12}, [](int size) {
  DataPlaneCluster cluster(size);
  const auto calls = start_stalled_job(cluster);
  const int victim = any_rank(size), culprit = (victim + 1) % size;
  cluster[victim].freeze();
  cluster[culprit].abort(kWorld);
  run_for(kUnanswered - kPrompt);
  check(std::ranges::none_of(calls, &Outcome::has_ended), "a call outlasts its job");
  cluster.expect_aborts(cluster.all_but({victim}), kUnanswered, kUnanswered + kNextTick);
  check(cluster.plane(victim).spoiled.contains(1), "the frozen rank's job has finished wrongly");
  cluster[victim].thaw();
  expect_ends(calls, 2 * kPrompt, cluster[culprit].verdicts.at(kWorld).failure);
});

const Scenario lost_peer(
    "a job is no success on a rank that was lost meanwhile", {2, 12}, [](int size) {
      DataPlaneCluster cluster(size);
      const auto calls = start_stalled_job(cluster);
      const int victim = any_rank(size);
      const Ranks survivors = cluster.all_but({victim});
      cluster[victim].freeze();
      const Failure failure = cluster.expect_verdict(
          survivors, now(),
          {FailureCode::kPeerLost, {victim}, "has not answered", kEarliestSilence, kLatestSilence});
      cluster.expect_aborts(survivors, kUnanswered, kUnanswered + kNextTick);
      cluster[victim].thaw();
      expect_ends(calls, kUnanswered + kNextTick, failure);
    });

const Scenario frozen_in_report("a rank that freezes as it takes one job's end refuses the next's",
                                [] {
                                  DataPlaneCluster cluster(2, false);
                                  start_stalled_job(cluster);
                                  const auto second = cluster.start_job(cluster.all(), 2);
                                  run_for(kPrompt);
                                  cluster.plane(1).finish(1);
                                  cluster[1].freeze();
                                  cluster[0].abort(kWorld);
                                  cluster.expect_aborts({0}, kUnanswered, kUnanswered + kNextTick);
                                  cluster[1].thaw();
                                  expect_ends(second, kPrompt,
                                              cluster[0].verdicts.at(kWorld).failure);
                                });

const Scenario harmless_freeze("a job that finishes during a harmless freeze succeeds", [] {
  DataPlaneCluster cluster(3);
  const auto calls = start_stalled_job(cluster);
  cluster[1].freeze();
  for (const int rank : cluster.all()) cluster.plane(rank).finish(1);
  run_for(5s);
  cluster[1].thaw();
  expect_ends(calls, 2 * tuning::kTick + kPrompt);
});

const Scenario cut_peer("an abort waits until the rank behind a cut link has halted", {2, 3, 12},
                        [](int size) {
                          DataPlaneCluster cluster(size);
                          const auto calls = start_stalled_job(cluster);
                          cluster.cut(0, 1);
                          cluster.expect_aborts({0, 1}, kUnanswered, kUnanswered + kNextTick);
                          run_for(kPrompt);
                          for (const Outcome* call : calls)
                            check(call->failure && call->failure->code == FailureCode::kPeerLost,
                                  "every call fails");
                        });

const Scenario isolated_peer("an abort waits until a rank with every link cut has halted", {3, 12},
                             [](int size) {
                               DataPlaneCluster cluster(size);
                               start_stalled_job(cluster);
                               const int victim = any_rank(size);
                               for (const int rank : cluster.all_but({victim}))
                                 cluster.cut(victim, rank);
                               cluster.expect_aborts(cluster.all(), kUnanswered,
                                                     kUnanswered + kNextTick);
                             });

const Scenario staggered("a minority that is slow to its verdict takes no aborted job", [] {
  DataPlaneCluster cluster(5);
  const auto calls = start_stalled_job(cluster);
  network().add_both_ways({kLoss, cluster.hosts_of({0, 1, 2}), cluster.hosts_of({3, 4})});
  run_for(kHeartbeatTimeout / 2);
  cluster[4].freeze();
  run_for(2 * kHeartbeatTimeout);
  check(calls[3]->failure.has_value(), "the call fails");
});

const Scenario behind_resets("a rank whose connections are reset takes no aborted job", [] {
  DataPlaneCluster cluster(2);
  const auto calls = start_stalled_job(cluster);
  network().add_both_ways({kReset, cluster.hosts_of({0}), cluster.hosts_of({1}), now() + 5s});
  run_for(2s);
  cluster[0].abort(kWorld);
  run_for(5s);
  check(calls[1]->failure.has_value(), "the call fails");
});

const Scenario own_error("a data plane's error is the verdict after its grace", [] {
  DataPlaneCluster cluster(3);
  const auto calls = start_stalled_job(cluster);
  cluster.plane(1).fail("out of order");
  const Failure failure = cluster.expect_verdict(
      cluster.all(), now(), {FailureCode::kBackend, {1}, "out of order", 250ms, 250ms + kNextTick});
  expect_ends(calls, kPrompt, failure);
});

const Scenario echo("a data plane's error yields to a death within its grace", [] {
  DataPlaneCluster cluster(3);
  start_stalled_job(cluster);
  cluster.plane(1).fail("connection reset");
  run_for(simulator().up_to(250ms - 2 * kLongestDelay));
  cluster[2].kill();
  cluster.expect_verdict({0, 1}, now(), {FailureCode::kPeerLost, {2}, "was killed", 0s, kPrompt});
});

const Scenario leaver(
    "a leaver keeps its data plane until its peers' jobs finish", {2, 12}, [](int size) {
      DataPlaneCluster cluster(size);
      const auto calls = start_stalled_job(cluster);
      const int last = 1 + any_rank(size - 1);
      for (const int rank : cluster.all_but({last})) cluster.plane(rank).finish(1);
      const Outcome& close = cluster[0].call(RANKWISE_CLOSE);
      run_for(5s);
      check(calls[0]->has_succeeded() && cluster.plane(0).closed_at == kNever, "the leaver waits");
      cluster.plane(last).finish(1);
      expect_ends({&close, calls[last]}, kPrompt);
      check(cluster.plane(0).closed_at != kNever, "the leaver's data plane is closed");
    });

const Scenario needed_leaver("a leaver keeps its data plane while any member's needs it", {2, 12},
                             [](int size) {
                               DataPlaneCluster cluster(size);
                               FakeDataPlane& needy = cluster.plane(any_rank(size));
                               needy.needs_all = true;
                               const Outcome& close = cluster[0].call(RANKWISE_CLOSE);
                               run_for(5s);
                               check(cluster.plane(0).closed_at == kNever, "the leaver waits");
                               needy.needs_all = false;
                               needy.finish(0);
                               expect_ends({&close}, kNextTick);
                             });

const Scenario refusing_leaver(
    "refusals do not prove that a leaver's data plane needs nothing", [] {
      DataPlaneCluster cluster(2);
      cluster.plane(1).needs_all = true;
      const std::vector<const Outcome*> closes = cluster.call(cluster.all(), RANKWISE_CLOSE);
      run_for(500ms);
      network().add_both_ways({kReset, cluster.hosts_of({0}), cluster.hosts_of({1}), now() + 4s});
      run_for(10s);
      check(cluster.plane(0).closed_at == kNever, "the other leaver waits");
      cluster.plane(1).needs_all = false;
      cluster.plane(1).finish(0);
      expect_ends(closes, kNextTick);
    });

const Scenario blocked_caller("a call times out while its data plane blocks the caller", [] {
  DataPlaneCluster cluster(2);
  cluster.plane(0).blocks_caller = true;
  const auto calls = cluster.start_job({0}, 1, 5s);
  const Failure failure = cluster.expect_verdict(
      cluster.all(), now(),
      {FailureCode::kTimeout, {1}, "has made no call", 5s, 5s + 2 * kNextTick});
  expect_ends(calls, 2 * kPrompt, failure);
});

const Scenario early_leaver("a leaver keeps its data plane for a job not yet started", [] {
  DataPlaneCluster cluster(2, false);
  const auto first = cluster.start_job({0}, 1);
  run_for(kPrompt);
  cluster.plane(0).finish(1);
  expect_ends(first, kPrompt);
  const Outcome& close = cluster[0].call(RANKWISE_CLOSE);
  run_for(5s);
  check(cluster.plane(0).closed_at == kNever, "the leaver waits");
  expect_ends({&close, cluster.start_job({1}, 1)[0]}, kNextTick);
});

const Scenario unchecked(
    "an unchecked call that a rank never makes times out", {3, 12}, [](int size) {
      DataPlaneCluster cluster(size, false);
      const int late = any_rank(size);
      const auto calls = cluster.start_job(cluster.all_but({late}), 1, 5s);
      const Failure failure = cluster.expect_verdict(
          cluster.all(), now(),
          {FailureCode::kTimeout, {late}, "has made no call", 5s, 5s + kPrompt});
      expect_ends(calls, 2 * kPrompt, failure);
    });

const Scenario unchecked_leaver(
    "an unchecked call fails if a rank closes instead", {3, 12}, [](int size) {
      DataPlaneCluster cluster(size, false);
      const int absent = any_rank(size);
      const Ranks others = cluster.all_but({absent});
      const auto calls = cluster.start_job(others, 1);
      run_for(simulator().up_to(kPrompt));
      cluster[absent].call(RANKWISE_CLOSE);
      const Failure failure = cluster.expect_verdict(
          others, now(), {FailureCode::kPeerLost, {absent}, "closed the group", 0s, 3 * kNextTick});
      expect_ends(calls, 2 * kPrompt, failure);
    });

}  // namespace
}  // namespace rankwise::simulation
