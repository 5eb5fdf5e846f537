// Scenarios of ranks and links that are lost, or only seem to be.
#include "cluster.h"

namespace rankwise::simulation {
namespace {

const Scenario killed("a killed rank is named at once", {2, 4, 12, 64}, [](int size) {
  Cluster cluster(size);
  const int victim = any_rank(size);
  const Ranks survivors = cluster.all_but({victim});
  const auto calls = cluster.call(survivors, RANKWISE_ALL_REDUCE);
  run_for(simulator().up_to(300ms));
  cluster[victim].kill();
  const Failure failure = cluster.expect_verdict(
      survivors, now(), {FailureCode::kPeerLost, {victim}, "was killed or crashed", 0s, kPrompt});
  expect_ends(calls, kPrompt, failure);
  cluster.open(1, survivors);
  cluster.expect_working(survivors, 1);
});

const Scenario frozen(
    "a frozen rank is lost at the heartbeat timeout, and blames itself when it thaws", {2, 4, 12},
    [](int size) {
      Cluster cluster(size);
      const int victim = any_rank(size);
      const Ranks survivors = cluster.all_but({victim});
      Cluster::Expected expected{FailureCode::kPeerLost,
                                 {victim},
                                 "has not answered for 30",
                                 kEarliestSilence,
                                 kLatestSilence};
      cluster[victim].freeze();
      const auto calls = cluster.call(survivors, RANKWISE_ALL_REDUCE);
      const Failure failure = cluster.expect_verdict(survivors, now(), expected);
      expect_ends(calls, kPrompt, failure);
      cluster.open(1, survivors);
      run_for(simulator().up_to(5s));

      cluster[victim].thaw();
      expected.earliest = 0s;
      expected.latest = kPrompt;
      check(cluster.expect_verdict({victim}, now(), expected).id == failure.id,
            "the thawed rank has the others' verdict");
      run_for(kLatestSilence);
      cluster.expect_working(survivors, 1);
    });

const Scenario brief_freeze("a rank that thaws just before the timeout is not lost", [] {
  Cluster cluster(4);
  for (int round = 0; round < 2; round++) {
    cluster[2].freeze();
    run_for(kEarliestSilence - kPrompt);
    cluster[2].thaw();
    run_for(1s);
  }
  run_for(kLatestSilence);
  cluster.expect_working(cluster.all());
});

const Scenario slow("a rank that is only slow to call is not lost", [] {
  Cluster cluster(3);
  auto calls = cluster.call({0, 2}, RANKWISE_ALL_REDUCE);
  run_for(3 * kHeartbeatTimeout);
  check(std::ranges::none_of(calls, &Outcome::has_ended), "the others still wait");
  calls.push_back(&cluster[1].call(RANKWISE_ALL_REDUCE));
  expect_ends(calls, kPrompt);
});

const Scenario all_stopped("processes that were themselves stopped blame nobody", {2, 4},
                           [](int size) {
                             Cluster cluster(size);
                             for (const int rank : cluster.all()) cluster[rank].freeze();
                             run_for(10 * kHeartbeatTimeout);
                             // The first to wake has heard nothing for minutes, and then hears
                             // nothing for most of a timeout.
                             cluster[any_rank(size)].thaw();
                             run_for(kHeartbeatTimeout - 5s);
                             for (const int rank : cluster.all()) cluster[rank].thaw();
                             run_for(kLatestSilence);
                             cluster.expect_working(cluster.all());
                           });

const Scenario cut("a cut link is told from a lost rank", {3, 12}, [](int size) {
  Cluster cluster(size);
  const int low = any_rank(size - 1), high = low + 1;
  const Ranks without_high = cluster.all_but({high});
  cluster.open(1, without_high);
  cluster.cut(low, high);
  cluster.expect_verdict(cluster.all(), now(),
                         {FailureCode::kPeerLost,
                          {low, high},
                          "though both are alive",
                          kEarliestSilence,
                          kLatestSilence});
  run_for(2s);
  cluster.expect_working(without_high, 1);
});

const Scenario isolated("a rank with every link cut is lost", {3, 12}, [](int size) {
  Cluster cluster(size);
  const int victim = any_rank(size);
  const Ranks survivors = cluster.all_but({victim});
  for (const int rank : survivors) cluster.cut(victim, rank);
  cluster.expect_verdict(
      survivors, now(),
      {FailureCode::kPeerLost, {victim}, "has not answered", kEarliestSilence, kLatestSilence});
});

/// Rank 2 is killed, which fails the world. Rank 1 exits `delay` later, and so fails a second
/// group.
void exit_after_loss(Duration delay, int blamed, const std::string& text) {
  Cluster cluster(3);
  cluster.open(1, {0, 1});
  run_for(kPrompt);
  cluster[2].kill();
  run_for(delay);
  cluster[1].exit();
  cluster.expect_verdict({0}, now(), {FailureCode::kPeerLost, {blamed}, text, 0s, kPrompt, 1});
}

const Scenario inside_window("an exit within 10 s of a loss is put down to that loss",
                             [] { exit_after_loss(10s - kPrompt, 2, "was killed"); });

const Scenario outside_window("an exit over 10 s after a loss is its own cause",
                              [] { exit_after_loss(10s + kPrompt, 1, "exited without closing"); });

const Scenario outsiders("ranks outside a failed group make no group, and forget it", [] {
  constexpr GroupId kGroups = 20;
  Cluster cluster(12);
  for (GroupId group = 1; group <= kGroups; group++) {
    cluster.open(group, {0, 5});
    cluster[0].abort(group);
  }
  const auto expect_remembered = [&](const Ranks& ranks, size_t failures, size_t groups) {
    for (const int rank : ranks) {
      const Engine& engine = *cluster[rank].engine;
      check(engine.supervisor_.failures_.size() == failures, "a rank knows so many failures");
      check(engine.groups_.groups_.size() == groups, "a rank holds so many groups");
    }
  };
  run_for(10s - kPrompt);
  expect_remembered(cluster.all_but({0, 5}), kGroups, 1);
  run_for(tuning::kTick + 2 * kPrompt);
  expect_remembered(cluster.all_but({0, 5}), 0, 1);
  expect_remembered({0, 5}, kGroups, 1 + kGroups);

  for (GroupId group = 1; group <= kGroups; group++)
    cluster.call({0, 5}, RANKWISE_CLOSE, {.group = group});
  run_for(tuning::kTick + kPrompt);
  expect_remembered(cluster.all(), 0, 1);
  cluster.expect_working(cluster.all());
});

}  // namespace
}  // namespace rankwise::simulation
