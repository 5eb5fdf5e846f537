#include "cluster.h"

namespace rankwise::simulation {

void check(bool holds, const std::string& claim, Where where) {
  if (holds) return;
  std::fprintf(stderr, "%s:%u: not true: %s\n", where.file_name(), where.line(), claim.c_str());
  std::_Exit(1);
}

void check_between(Duration actual, Duration least, Duration most, const std::string& what,
                   Where where) {
  const auto text = [](Duration duration) { return std::to_string(duration / 1ms) + " ms"; };
  check(actual >= least && actual <= most,
        what + " after " + text(least) + " to " + text(most) + ". It took " + text(actual), where);
}

void Rank::run(std::function<void()> step) {
  simulator().spawn(process, [this, step = std::move(step), number = steps_given_++] {
    simulator().wait([&] { return steps_done_ == number; });
    step();
    steps_done_++;
  });
}

const Outcome& Rank::call(rankwise_method method, CallOptions options) {
  Outcome& outcome = outcomes_.emplace_back();
  outcome.data.assign(options.count, 1);
  const bool has_view = kMethods[method].inputs != kNoViews;
  const uint8_t dtype = has(Method(method), kMayGiveUp) ? RANKWISE_UINT8 : RANKWISE_INT32;
  struct {
    rankwise_call call;
    rankwise_view view;
  } record{{.size = sizeof(rankwise_call),
            .record_size = sizeof record,
            .group = options.group,
            .user = outcomes_.size() - 1,
            .timeout_ms = static_cast<double>(options.timeout / 1ms),
            .job = options.job,
            .view_count = has_view,
            .input_count = has_view,
            .method = static_cast<uint8_t>(method),
            .dtype = dtype,
            .on_device = options.job != 0,
            .blocking = simulator().below(2) == 0},
           {.data = options.job ? nullptr : outcome.data.data(),
            .count = options.count,
            .peer = options.peer,
            .dtype = dtype,
            .access = method == RANKWISE_SEND ? RANKWISE_READ : RANKWISE_WRITTEN}};
  run([this, record, &outcome] {
    rankwise_request* request = nullptr;
    const rankwise_status status = engine->submit(record.call, request);
    auto* const operation = static_cast<Operation*>(request);
    if (status == RANKWISE_OK) return void(outcome.time = now());
    requests_.emplace_back(operation);
    if (status == RANKWISE_ENDED) return finish(*operation);
    if (!record.call.blocking) return engine->hand_off();
    waiters_++;
    simulator().spawn(process, [this, operation] {
      while (!is_stopping_ && !engine->wait(*operation)) continue;
      waiters_--;
    });
  });
  return outcome;
}

void Rank::finish(Operation& operation) {
  Outcome& outcome = outcomes_[operation.call().user];
  outcome.time = now();
  if (operation.failure) outcome.failure = static_cast<const Verdict*>(operation.failure)->failure;
}

// The program's event loop.
void Rank::take_events() {
  while (true) {
    simulator().wait([this] { return is_stopping_ || !engine->events().empty(); });
    if (is_stopping_) return;
    for (Event event; engine->events().pop(event);) {
      if (event.kind == RANKWISE_EVENT_ENDED) finish(*event.operation);
      if (event.kind == RANKWISE_EVENT_DEAD) called_dead.insert(event.rank);
      if (event.kind == RANKWISE_EVENT_SILENT) called_silent.insert(event.rank);
      if (event.kind != RANKWISE_EVENT_FAILED) continue;
      simulator().trace("p%d fails: %s", process.id, event.verdict->failure.message.c_str());
      check(verdicts.emplace(event.group, Outcome{now(), event.verdict->failure}).second,
            "a group fails once");
    }
  }
}

void Rank::abort(GroupId group) {
  run([this, group] {
    engine->fail(group, {FailureCode::kAborted, {engine->config().rank}, "aborted by a scenario"});
  });
}

void Rank::exit() {
  run([this] {
    engine->announce_exit();
    simulator().at(now(), [this] { kill(); });
  });
}

void Rank::stop() {
  if (std::exchange(is_stopping_, true)) return;
  thaw();
  simulator().notify(process);
  run([this] {
    simulator().wait([this] { return waiters_ == 0; });
    engine.reset();
    requests_.clear();
  });
}

void Rank::kill() {
  is_killed = process.is_frozen = true;
  network().close_all(process);
}

void Rank::freeze() {
  process.readings_to_freeze = static_cast<int>(simulator().below(8));
  process.is_frozen = process.readings_to_freeze == 0;
  check(simulator().run_until([this] { return process.is_frozen; }, 1s), "a rank reads the clock");
}

Cluster::Cluster(int size, const ClusterOptions& options)
    : network_(simulator().up_to(kLongestDelay)), ranks_(size) {
  // Ranks that share a host use only TCP too.
  Config config{.cores_on_host = 1, .heartbeat_timeout = options.heartbeat_timeout};
  config.members.resize(size);
  int listening = 0;
  for (const int index : all()) {
    Rank& rank = ranks_[index];
    rank.process.id = index;
    rank.process.host = options.hosts.empty() ? index : options.hosts[index];
    rank.run([&, index] {
      Listener listener("");
      config.members[index] = {
          .endpoint = {"", listener.port()}, .host = rank.process.host, .location = "simulated"};
      listening++;
      // Each starts at its own time, so that their ticks and heartbeats are out of step.
      do scheduler::sleep_for(simulator().up_to(1s));
      while (listening < size);
      Config own = config;
      own.rank = index;
      own.warn = [&rank](const std::string& text) { rank.warnings.emplace_back(now(), text); };
      rank.engine = std::make_unique<Engine>(own, std::move(listener), [] {});
      simulator().spawn(rank.process, [&rank] { rank.take_events(); });
    });
  }
  open(kWorld, all());
  expect_ends(call(all(), RANKWISE_CONNECT), 3s);
  run_for(kPrompt + simulator().up_to(1s));
}

// A killed process runs again here, behind its closed sockets, so that its memory is freed.
void Cluster::shut_down() {
  for (Rank& rank : ranks_) rank.stop();
  const auto has_ended = [](const Rank& rank) { return rank.process.fibers.empty(); };
  check(simulator().run_until([&] { return std::ranges::all_of(ranks_, has_ended); }, 5s),
        "every engine can be destroyed");
}

Ranks Cluster::all_but(const Ranks& left_out) const {
  Ranks ranks;
  for (int rank = 0; rank < std::ssize(ranks_); rank++) {
    if (std::ranges::count(left_out, rank) == 0) ranks.push_back(rank);
  }
  return ranks;
}

Hosts Cluster::hosts_of(const Ranks& ranks) const {
  Hosts hosts;
  for (const int rank : ranks) hosts.set(ranks_[rank].process.host);
  return hosts;
}

void Cluster::open(GroupId group, const Ranks& members) {
  for (const int member : members) {
    Rank& rank = ranks_[member];
    rank.run([&rank, group, members] { rank.engine->open_group(group, members); });
  }
}

std::vector<const Outcome*> Cluster::call(const Ranks& ranks, rankwise_method method,
                                          CallOptions options) {
  std::vector<const Outcome*> calls;
  for (const int rank : ranks) calls.push_back(&ranks_[rank].call(method, options));
  return calls;
}

Failure Cluster::expect_verdict(const Ranks& ranks, Time since, const Expected& expected,
                                Where where) {
  std::optional<Failure> first;
  for (const int rank : ranks) {
    const std::string who = "rank " + std::to_string(rank);
    const auto& verdicts = ranks_[rank].verdicts;
    check(simulator().run_until([&] { return verdicts.contains(expected.group); },
                                since + expected.latest + 60s - now()),
          who + " has a verdict", where);
    const Outcome& verdict = verdicts.at(expected.group);
    const Failure& failure = *verdict.failure;
    check(failure.code == expected.code && failure.ranks == expected.ranks &&
              has_text(failure.message, expected.text),
          who + " has the expected verdict. It has: " + failure.message, where);
    check_between(verdict.time - since, expected.earliest, expected.latest,
                  who + " has its verdict", where);
    if (!first) first = failure;
    check(failure.id == first->id && failure.message == first->message,
          "all have one verdict. These differ:\n" + first->message + "\n" + failure.message, where);
  }
  return *first;
}

void Cluster::expect_working(const Ranks& members, GroupId group, Where where) {
  const auto calls = call(members, RANKWISE_ALL_REDUCE, {.group = group});
  expect_ends(calls, 1s, {}, where);
  for (const Outcome* each : calls)
    check(each->data == std::vector<int32_t>(8, members.size()), "the sum is right", where);
}

void expect_ends(const std::vector<const Outcome*>& calls, Duration limit,
                 const std::optional<Failure>& failure, Where where) {
  const auto have_ended = [&] { return std::ranges::all_of(calls, &Outcome::has_ended); };
  check(simulator().run_until(have_ended, limit), "the calls end in time", where);
  for (const Outcome* call : calls) {
    check(failure ? call->failure && call->failure->id == failure->id : !call->failure,
          "a call ends as expected. It ended with: " +
              (call->failure ? call->failure->message : "success"),
          where);
  }
}

}  // namespace rankwise::simulation
