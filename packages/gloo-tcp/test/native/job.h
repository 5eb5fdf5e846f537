// The engines of a whole job in one process, each with a thread of its own as its owner.
#pragma once

#include <numeric>

#include "engine/engine.h"
#include "scenarios.h"

namespace rankwise::test {

inline constexpr GroupId kWorld = 0;

/// Uses an engine as the binding does. Every group has all the ranks.
class Rank {
 public:
  Rank(const Config& config, Listener listener, uint64_t shared_seed)
      : rank(config.rank),
        size(config.size()),
        shared_dice(shared_seed),
        own_dice(shared_seed + 1 + rank),
        engine(std::in_place, config, std::move(listener), [] {}) {}

  void open(GroupId group) {
    std::vector<int> members(size);
    std::iota(members.begin(), members.end(), 0);
    engine->open_group(group, members);
  }

  /// Whether the operation has ended already.
  bool start(GroupId group, Operation& operation) {
    Call& call = operation.call();
    call.group = group;
    call.envelope.sequence = call.envelope.method <= Method::kBarrier ? ++collectives_[group] : 0;
    call.timeout_ms = 60'000;
    call.blocking = own_dice.one_in(2);
    return engine->start(operation);
  }

  /// As a Sync call does, or an event loop, or a program that is busy with something else.
  void wait(Operation& operation) {
    const Time limit = Clock::now() + std::chrono::seconds(90);
    const size_t way = own_dice.below(3);
    for (bool drives = way == 1; ended_.erase(&operation) == 0;) {
      check(Clock::now() < limit, "a call ends");
      if (way == 0) {
        engine->wait(operation);
      } else if (!drives || !(drives = engine->progress())) {
        engine->hand_off();
        std::this_thread::sleep_for(std::chrono::microseconds(200));
      }
      for (const Event& event : engine->take_events()) ended_.insert(event.operation);
    }
  }

  /// Runs a call that has no tensors.
  std::shared_ptr<const Failure> run(GroupId group, Method method) {
    const auto operation = std::make_unique<Operation>();
    operation->load(bytes_of(Call{.envelope = {.method = method}}));
    if (!start(group, *operation)) wait(*operation);
    return operation->failure;
  }

  const int rank, size;
  Dice shared_dice;  ///< Falls alike on all ranks, for as long as they throw it alike.
  Dice own_dice;
  std::optional<Engine> engine;

 private:
  std::map<GroupId, uint64_t> collectives_;
  std::set<const Operation*> ended_;
};

inline void check_success(const std::shared_ptr<const Failure>& failure) {
  if (failure) check(false, "a call succeeds. It failed with: " + failure->message);
}

/// `hosts` is by rank. Ranks of one host use shared memory, and the others TCP over loopback.
inline void run_job(const std::vector<int>& hosts, Dice& dice,
                    const std::function<void(Rank&)>& program) {
  Config config{.members = {},
                .key = {dice.bits(), dice.bits()},
                .shared_memory_folder = "/dev/shm",
                .cores_on_host = static_cast<int>(dice.pick({size_t{1}, hosts.size()})),
                .heartbeat_timeout = std::chrono::minutes(5),
                .warn = [](const std::string& warning) { check(false, "no warning: " + warning); }};
  std::vector<Listener> listeners;
  for (const int host : hosts) {
    const uint16_t port = listeners.emplace_back("127.0.0.1").port();
    config.members.push_back({{"127.0.0.1", port}, host, true, "a thread"});
  }
  const uint64_t seed = dice.bits();
  std::vector<std::thread> owners;
  for (; config.rank < config.size(); config.rank++) {
    owners.emplace_back([&, config] {
      Rank self(config, std::move(listeners[config.rank]), seed);
      self.open(kWorld);
      check_success(self.run(kWorld, Method::kConnect));
      program(self);
      if (self.engine) self.run(kWorld, Method::kClose);
    });
  }
  for (std::thread& owner : owners) owner.join();
}

}  // namespace rankwise::test
