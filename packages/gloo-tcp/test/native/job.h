// The engines of a whole job in one process, each driven through rankwise.h by a thread of its own.
#pragma once

#include <functional>
#include <numeric>
#include <optional>
#include <set>
#include <thread>
#include <utility>

#include "engine/failure.h"
#include "record.h"
#include "scenarios.h"

namespace rankwise::test {

inline constexpr uint64_t kWorld = 0;

inline rankwise_status checked(rankwise_status status,
                               std::source_location where = std::source_location::current()) {
  check(status >= 0, rankwise_last_error(), where);
  return status;
}

/// Uses an engine as the binding does. Every group has all the ranks.
class Rank {
 public:
  Rank(rankwise_engine* listening, const rankwise_config& config, uint64_t shared_seed)
      : rank(config.rank),
        size(config.world_size),
        shared_dice(shared_seed),
        own_dice(shared_seed + 1 + rank),
        engine(listening) {
    checked(rankwise_start(engine, &config));
  }
  ~Rank() { destroy_engine(); }

  void destroy_engine() { rankwise_destroy(std::exchange(engine, nullptr)); }

  void open(uint64_t group) {
    std::vector<int> members(size);
    std::iota(members.begin(), members.end(), 0);
    checked(rankwise_open(engine, group, members.data(), size));
  }

  /// Whether the call has ended already.
  bool start(uint64_t group, Record record, rankwise_request*& request,
             const std::string& label = "") {
    rankwise_call& call = record.call();
    call.group = group;
    call.timeout_ms = 60'000;
    call.blocking = own_dice.one_in(2);
    // Always the same number, although earlier calls that have it may be pending.
    call.label = !label.empty();
    if (call.label) checked(rankwise_set_label(engine, call.label, label.data(), label.size()));
    return checked(rankwise_submit(engine, &call, &request)) != RANKWISE_PENDING;
  }

  /// As a Sync call does, or an event loop, or a program that is busy with something else.
  void wait(rankwise_request* request) {
    const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(90);
    const size_t way = own_dice.below(3);
    for (bool drives = way == 1; !take_end(request);) {
      check(std::chrono::steady_clock::now() < limit, "a call ends");
      if (way == 0) {
        checked(rankwise_wait(engine, request));
      } else if (!drives || !(drives = checked(rankwise_progress(engine, 1)) == RANKWISE_PENDING)) {
        checked(rankwise_progress(engine, 0));
        std::this_thread::sleep_for(std::chrono::microseconds(200));
      }
    }
  }

  /// Whether the event of a pending request's end has come.
  bool take_end(rankwise_request* request) {
    rankwise_event event{};
    event.size = sizeof event;
    while (checked(rankwise_poll(engine, &event)) == RANKWISE_OK) ended_.insert(event.request);
    return ended_.erase(request) > 0;
  }

  /// Gives the failure of a call that has ended. One that succeeded at once has no request.
  std::optional<Failure> release(rankwise_request* request) {
    if (!request) return std::nullopt;
    std::optional<Failure> failure;
    if (const rankwise_failure* given = request->failure) {
      failure = {static_cast<FailureCode>(given->code),
                 {given->ranks, given->ranks + given->rank_count},
                 given->message,
                 given->id};
    }
    checked(rankwise_release(engine, request));
    return failure;
  }

  /// Runs a call that has no tensors.
  std::optional<Failure> run(uint64_t group, Method method) {
    rankwise_call call{};
    call.method = static_cast<uint8_t>(method);
    rankwise_request* request = nullptr;
    if (!start(group, Record(call), request)) wait(request);
    return release(request);
  }

  const int rank, size;
  Dice shared_dice;  ///< Falls alike on all ranks, for as long as they throw it alike.
  Dice own_dice;
  rankwise_engine* engine;

 private:
  std::set<const rankwise_request*> ended_;
};

inline void check_success(const std::optional<Failure>& failure) {
  if (failure) check(false, "a call succeeds. It failed with: " + failure->message);
}

/// `hosts` is by rank. Ranks of one host use shared memory, and the others TCP over loopback.
inline void run_job(const std::vector<int>& hosts, Dice& dice,
                    const std::function<void(Rank&)>& program) {
  std::vector<rankwise_engine*> engines;
  std::vector<rankwise_peer> peers;
  for (const int host : hosts) {
    rankwise_peer& peer = peers.emplace_back(rankwise_peer{"127.0.0.1", "a thread", host, 0, true});
    checked(rankwise_listen(peer.address, &engines.emplace_back(), &peer.port));
  }
  rankwise_config config{};
  config.size = sizeof config;
  config.world_size = static_cast<int32_t>(hosts.size());
  config.cores_on_host = dice.pick({1, config.world_size});
  config.peers = peers.data();
  config.shared_memory_folder = "/dev/shm";
  config.heartbeat_timeout_ms = 300'000;
  for (uint8_t& byte : config.key) byte = static_cast<uint8_t>(dice.bits());
  const uint64_t seed = dice.bits();
  std::vector<std::thread> owners;
  for (; config.rank < config.world_size; config.rank++) {
    owners.emplace_back([&, config] {
      Rank self(engines[config.rank], config, seed);
      self.open(kWorld);
      check_success(self.run(kWorld, Method::kConnect));
      program(self);
      if (self.engine) self.run(kWorld, Method::kClose);
    });
  }
  for (std::thread& owner : owners) owner.join();
}

}  // namespace rankwise::test
