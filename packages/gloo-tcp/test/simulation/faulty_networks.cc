// Scenarios of networks that reset, drop and forget, and of jobs that are stopped.
#include "cluster.h"

namespace rankwise::simulation {
namespace {

void expect_none_given_up(Cluster& cluster, Where where = Where::current()) {
  for (const int rank : cluster.all()) {
    const Rank& each = cluster[rank];
    check(each.called_dead.empty(), "no live rank is called dead", where);
    check(each.called_silent.empty(), "no rank is called silent", where);
  }
}

const Scenario resets("a firewall that resets for 1 s costs an idle job nothing", {2, 4},
                      [](int size) {
                        Cluster cluster(size, {.hosts = {0, 1, 0, 1}});
                        cluster.expect_working(cluster.all());
                        run_for(kPrompt);
                        network().add_both_ways(
                            {kReset, cluster.hosts_of({0}), cluster.hosts_of({1}), now() + 1s});
                        run_for(3s);
                        expect_none_given_up(cluster);
                        cluster.expect_working(cluster.all());
                        run_for(kLatestSilence);
                        expect_none_given_up(cluster);
                      });

const Scenario reset_in_call("a reset with data in flight names the link, and loses no rank", [] {
  Cluster cluster(2);
  cluster.expect_working(cluster.all());
  network().add_both_ways({kReset, cluster.hosts_of({0}), cluster.hosts_of({1}), now() + 1s});
  const auto calls = cluster.call(cluster.all(), RANKWISE_ALL_REDUCE);
  const Failure failure = cluster.expect_verdict(cluster.all(), now(),
                                                 {FailureCode::kPeerLost, {0, 1}, "link", 0s, 4s});
  expect_ends(calls, kPrompt, failure);
  expect_none_given_up(cluster);
  cluster.open(1, cluster.all());
  cluster.expect_working(cluster.all(), 1);
});

const Scenario outage("an outage that ends 2 s before the timeout is survived", {3, 12},
                      [](int size) {
                        Cluster cluster(size);
                        const Hosts unplugged = cluster.hosts_of({any_rank(size)});
                        cluster.expect_working(cluster.all());
                        network().add_both_ways(
                            {kLoss, unplugged, ~unplugged, now() + kHeartbeatTimeout - 2s});
                        const auto calls = cluster.call(
                            simulator().chance(0.5) ? cluster.all() : Ranks(), RANKWISE_ALL_REDUCE);
                        run_for(2 * kHeartbeatTimeout);
                        expect_none_given_up(cluster);
                        expect_ends(calls, 0s);
                        cluster.expect_working(cluster.all());
                      });

const Scenario long_outage("an outage of minutes is survived under a longer timeout", [] {
  Cluster cluster(2, {.heartbeat_timeout = 300s});
  network().add_both_ways({kLoss, cluster.hosts_of({0}), cluster.hosts_of({1}), now() + 200s});
  const Outcome& send = cluster[0].call(RANKWISE_SEND, {.peer = 1});
  expect_ends({&send, &cluster[1].call(RANKWISE_RECV, {.peer = 0})}, 500s);
});

const Scenario backing_off("a data connection that TCP backs off is not taken for broken", [] {
  Cluster cluster(2);
  cluster.expect_working(cluster.all());
  // Resends are 0.2 s apart at first, and twice as far each time. Only those up to 25.4 s are lost.
  const Time start = now();
  const Outcome& send = cluster[0].call(RANKWISE_SEND, {.peer = 1});
  const Outcome& receive = cluster[1].call(RANKWISE_RECV, {.peer = 0});
  for (Duration resend{}; resend < kHeartbeatTimeout; resend = 2 * resend + 200ms) {
    run_for(std::max<Duration>(start + resend - 50ms - now(), 0s));
    network().add({kLoss, cluster.hosts_of({0}), cluster.hosts_of({1}), now() + 150ms});
  }
  expect_ends({&send, &receive}, kHeartbeatTimeout);
});

const Scenario half_restarted("a call's timeout holds while a link is being made again", [] {
  Cluster cluster(2);
  cluster.expect_working(cluster.all());
  network().add_both_ways({kReset, cluster.hosts_of({0}), cluster.hosts_of({1}), now() + 1s});
  const auto calls = cluster.call(cluster.all(), RANKWISE_ALL_REDUCE, {.timeout = 5s});
  simulator().run_until([&] { return cluster[0].engine->network_.peer(1).connection->paused(); },
                        2s);
  cluster[0].process.is_frozen = true;
  run_for(5s);
  check(calls[1]->failure.has_value(), "the call has failed");
  cluster[0].thaw();
});

const Scenario deaf("a host that gets ACKs but no data is the one that is lost", {3, 12},
                    [](int size) {
                      Cluster cluster(size);
                      const int victim = any_rank(size);
                      const Ranks survivors = cluster.all_but({victim});
                      network().add(
                          {kDataLoss, cluster.hosts_of(survivors), cluster.hosts_of({victim})});
                      cluster.expect_verdict(
                          survivors, now(),
                          {FailureCode::kPeerLost, {victim}, "", kEarliestSilence, kLatestSilence});
                      cluster.open(1, survivors);
                      run_for(kLatestSilence);
                      cluster.expect_working(survivors, 1);
                    });

const Scenario nat("a NAT that forgets flows idle for 4 s costs a job nothing", [] {
  Cluster cluster(2);
  network().add_both_ways(
      {.kind = kNat, .from = cluster.hosts_of({0}), .to = cluster.hosts_of({1}), .duration = 4s});
  cluster.expect_working(cluster.all());
  run_for(8s);
  cluster.expect_working(cluster.all());
  run_for(8s);
  expect_ends(cluster.call(cluster.all(), RANKWISE_CLOSE), 2 * kPrompt);
});

const Scenario lost_goodbye("a close does not wait for a leaver whose goodbye was lost", [] {
  Cluster cluster(2);
  cluster.expect_working(cluster.all());
  expect_ends(cluster.call({0}, RANKWISE_CLOSE), 2 * kPrompt);
  network().add_both_ways({kReset, cluster.hosts_of({0}), cluster.hosts_of({1}), now() + 100ms});
  cluster[0].stop();
  run_for(200ms);
  expect_ends(cluster.call({1}, RANKWISE_CLOSE), tuning::kSuspicion + 2 * kPrompt);
});

const Scenario late_answer("an answer to old notices does not delay a new connection", [] {
  Cluster cluster(3, {.heartbeat_timeout = 4s});
  Hosts one = cluster.hosts_of({0}), other = cluster.hosts_of({1});
  for (int round = 0; round < 20; round++, std::swap(one, other)) {
    const Duration loss = simulator().up_to(1s);
    network().add({kLoss, one, other, now() + loss});
    run_for(loss);
    network().forget_flows(one, other);
    run_for(8s + simulator().up_to(1s));
  }
  expect_none_given_up(cluster);
});

const Scenario flapping("a forgotten data connection is found between brief outages", [] {
  Cluster cluster(2);
  const Hosts one = cluster.hosts_of({0}), other = cluster.hosts_of({1});
  cluster.expect_working(cluster.all());
  network().forget_flows(one, other);
  const auto calls = cluster.call(cluster.all(), RANKWISE_ALL_REDUCE);
  for (int outage = 0; outage < 7; outage++) {
    run_for(10s);
    network().add_both_ways({kLoss, one, other, now() + 4s});
    run_for(4s);
  }
  for (const Outcome* call : calls)
    check(call->failure && has_text(call->failure->message, "link"), "the link is named");
});

const Scenario comparing("a stuck data connection is found though its ends keep comparing", [] {
  Cluster cluster(2);
  cluster.expect_working(cluster.all());
  const auto end_at = [&](int rank) {
    return cluster[rank].engine->network_.peer(1 - rank).connection;
  };
  // Stands for a byte that TCP never gets through.
  end_at(1)->position_.written++;
  const Outcome& receive = cluster[0].call(RANKWISE_RECV, {.peer = 1});
  for (int round = 0; round < 8; round++) {
    run_for(10s);
    // As the dialer does while it waits for the acceptor's reply.
    end_at(0)->set_paused(true);
    run_for(3 * tuning::kTick);
    end_at(0)->set_paused(false);
  }
  check(receive.failure && has_text(receive.failure->message, "link"), "the link is named");
});

const Scenario stopped_in_outage("a stopped majority does not take the blame for an outage", [] {
  Cluster cluster(3);
  const Ranks majority{0, 1};
  const Hosts unplugged = cluster.hosts_of({2});
  network().add_both_ways({kLoss, unplugged, ~unplugged, now() + kLatestSilence});
  run_for(kHeartbeatTimeout - 5s);
  for (const int rank : majority) cluster[rank].freeze();
  // Long enough for TCP to deliver the verdict of the rank that was cut off.
  run_for(3 * kHeartbeatTimeout);
  for (const int rank : majority) cluster[rank].thaw();
  cluster.expect_verdict(majority, now(), {FailureCode::kPeerLost, {2}, "", 0s, kLatestSilence});
  cluster.open(1, majority);
  cluster.expect_working(majority, 1);
});

const Scenario stopped_in_call(
    "a job that is stopped for longer than its calls' timeout goes on", {2, 4}, [](int size) {
      Cluster cluster(size);
      const int late = any_rank(size);
      auto calls = cluster.call(cluster.all_but({late}), RANKWISE_ALL_REDUCE, {.timeout = 5s});
      run_for(simulator().up_to(1s));
      for (const int rank : cluster.all()) cluster[rank].freeze();
      run_for(10s + simulator().up_to(2 * kHeartbeatTimeout));
      for (const int rank : cluster.all()) cluster[rank].thaw();
      run_for(1s);
      calls.push_back(&cluster[late].call(RANKWISE_ALL_REDUCE, {.timeout = 5s}));
      expect_ends(calls, kPrompt);
      expect_none_given_up(cluster);
    });

}  // namespace
}  // namespace rankwise::simulation
