// Scenarios of calls that are late or differ, and of closing.
#include "cluster.h"

namespace rankwise::simulation {
namespace {

const Scenario timeout("a timeout names the late rank, after one warning at 30 s", [] {
  Cluster cluster(3);
  const int late = any_rank(3);
  const Ranks punctual = cluster.all_but({late});
  const Time start = now();
  const auto calls = cluster.call(punctual, RANKWISE_ALL_REDUCE);
  const Failure failure = cluster.expect_verdict(
      cluster.all(), start,
      {FailureCode::kTimeout, {late}, "has made no call", kCallTimeout, kCallTimeout + kPrompt});
  expect_ends(calls, kPrompt, failure);
  check(cluster[late].warnings.empty(), "the late rank does not warn");
  for (const int rank : punctual) {
    check(cluster[rank].warnings.size() == 1, "a waiting rank warns once");
    const auto& [time, text] = cluster[rank].warnings[0];
    check_between(time - start, 30s, 30s + tuning::kTick + kPrompt, "it warns");
    check(has_text(text, "for rank " + std::to_string(late)), "it names the late rank: " + text);
  }
});

const Scenario bystanders("a timeout names the late rank and not those that it holds up", [] {
  Cluster cluster(12);
  const int late = any_rank(12);
  cluster.call(cluster.all_but({late}), RANKWISE_ALL_REDUCE, {.timeout = 5s});
  cluster.expect_verdict(cluster.all(), now(),
                         {FailureCode::kTimeout, {late}, "held up by", 5s, 5s + kPrompt});
});

const Scenario mismatch("a mismatch names the rank that differs", {3, 12}, [](int size) {
  Cluster cluster(size);
  const int odd = any_rank(size);
  auto calls = cluster.call(cluster.all_but({odd}), RANKWISE_ALL_REDUCE, {.count = 8});
  calls.push_back(&cluster[odd].call(RANKWISE_ALL_REDUCE, {.count = 7}));
  const Failure failure = cluster.expect_verdict(
      cluster.all(), now(), {FailureCode::kMismatch, {odd}, "allReduce", 0s, 2 * kPrompt});
  expect_ends(calls, kPrompt, failure);
});

const Scenario frozen_coordinator("a diagnosis whose coordinator is frozen goes to the next", [] {
  Cluster cluster(5);
  cluster[0].freeze();
  cluster.call({1, 2, 4}, RANKWISE_ALL_REDUCE, {.count = 8});
  cluster[3].call(RANKWISE_ALL_REDUCE, {.count = 7});
  // The first coordinator is given up on, and then the second waits in vain for its reply.
  constexpr Duration kDue = 2 * tuning::kDiagnosis + tuning::kReplyTime;
  const Failure failure = cluster.expect_verdict(
      {1, 2, 3, 4}, now(), {FailureCode::kMismatch, {3}, "allReduce", kDue, kDue + 2 * kPrompt});
  cluster[0].thaw();
  cluster.expect_verdict({0}, now(), {failure.code, failure.ranks, failure.message, 0s, kPrompt});
});

const Scenario prompt_close("close does not linger once all is received", {2, 12}, [](int size) {
  Cluster cluster(size);
  cluster.expect_working(cluster.all());
  for (const int rank : cluster.all())
    expect_ends(cluster.call({rank}, RANKWISE_CLOSE), 2 * kPrompt);
});

const Scenario linger("close lingers for 1 s over a message that is not received", [] {
  Cluster cluster(2);
  expect_ends(cluster.call({0}, RANKWISE_SEND, {.peer = 1}), kPrompt);
  const Time start = now();
  expect_ends(cluster.call({0}, RANKWISE_CLOSE), 2s);
  check_between(now() - start, 1s, 1s + tuning::kTick + kPrompt, "close ends");
  expect_ends(cluster.call({1}, RANKWISE_RECV, {.peer = 0}), kPrompt);
});

const Scenario linger_ends("close stops lingering when its message is received", [] {
  Cluster cluster(2);
  cluster[0].call(RANKWISE_SEND, {.peer = 1});
  const Outcome& close = cluster[0].call(RANKWISE_CLOSE);
  run_for(500ms);
  check(!close.has_ended(), "close lingers");
  expect_ends({&close, &cluster[1].call(RANKWISE_RECV, {.peer = 0})}, kPrompt);
});

const Scenario linger_mismatch("a lingering close hears of a mismatch", [] {
  Cluster cluster(2);
  cluster[0].call(RANKWISE_SEND, {.count = 8, .peer = 1});
  const Outcome& close = cluster[0].call(RANKWISE_CLOSE);
  run_for(500ms);
  cluster[1].call(RANKWISE_RECV, {.count = 7, .peer = 0});
  const Failure failure =
      cluster.expect_verdict({0, 1}, now(), {FailureCode::kMismatch, {0, 1}, "recv", 0s, kPrompt});
  expect_ends({&close}, kPrompt, failure);
});

const Scenario close_deadline("close times out on a frozen peer, and names it", [] {
  Cluster cluster(3);
  cluster[2].freeze();
  const Outcome& close = cluster[0].call(RANKWISE_CLOSE, {.timeout = 5s});
  constexpr Duration kDue = 5s + tuning::kDiagnosis;
  const Failure failure = cluster.expect_verdict(
      {0, 1}, now(),
      {FailureCode::kTimeout, {2}, "to close", kDue, kDue + tuning::kTick + kPrompt});
  expect_ends({&close}, kPrompt, failure);
});

const Scenario close_lost("close waits for a frozen peer only until that is lost", [] {
  Cluster cluster(3);
  cluster[2].freeze();
  const Outcome& close = cluster[0].call(RANKWISE_CLOSE);
  const Failure failure = cluster.expect_verdict(
      {0, 1}, now(),
      {FailureCode::kPeerLost, {2}, "has not answered", kEarliestSilence, kLatestSilence});
  expect_ends({&close}, kPrompt, failure);
});

}  // namespace
}  // namespace rankwise::simulation
