// Random programs on whole engines, with and without a fault in their midst.
#include <barrier>

#include "engine/tuning.h"
#include "exercise.h"
#include "job.h"

namespace rankwise::test {
namespace {

const std::vector<int> kPair{0, 0}, kOneHost{0, 0, 0}, kThreeHosts{0, 1, 2}, kMixed{0, 0, 1, 1, 2};
const std::vector<int> kTwoTeams(tuning::kTeamSize + 1, 0);

/// One rank's calls in one group, a few at a time. A call's memory is freed as soon as it has
/// ended.
class Program {
 public:
  Program(Rank& self, uint64_t group) : self_(self), group_(group) {}
  /// Calls are left only once the engine has been destroyed.
  ~Program() {
    for (const Exercise& exercise : pending_) checked(rankwise_release(nullptr, exercise.request));
  }

  void start(const Recipe& recipe) {
    Exercise& exercise =
        pending_.emplace_back(recipe, self_.rank, self_.size, self_.own_dice.one_in(6));
    if (self_.start(group_, exercise.record(), exercise.request, recipe.label))
      retire(std::prev(pending_.end()));
  }

  void start_random(size_t calls) {
    for (size_t i = 0; i < calls; i++) {
      finish(self_.own_dice.pick({0, 0, 0, 3}));
      // Long enough for the others to go to sleep.
      if (self_.own_dice.one_in(20)) std::this_thread::sleep_for(2 * tuning::kCallerIdle);
      start(Recipe(self_.shared_dice, self_.size));
    }
  }

  void finish(size_t leaving = 0) {
    while (pending_.size() > leaving) {
      self_.wait(pending_.front().request);
      retire(pending_.begin());
    }
  }

  /// A barrier that one rank never comes to cannot succeed, however far the others had run ahead.
  void expect(FailureCode code) {
    finish();
    const auto last = self_.run(group_, Method::kBarrier);
    check(last.has_value(), "the group fails");
    check(last->code == code, "the failure is of the right kind: " + last->message);
    check(!failure || (failure->id == last->id && failure->message == last->message),
          "all of a group's calls fail alike");
  }

  std::optional<Failure> failure;

 private:
  void retire(std::list<Exercise>::iterator exercise) {
    if (!exercise->request || !exercise->request->failure) exercise->verify();
    if (auto own = self_.release(exercise->request)) failure = std::move(own);
    pending_.erase(exercise);
  }

  Rank& self_;
  const uint64_t group_;
  std::list<Exercise> pending_;
};

Recipe large_all_reduce(Rank& self) {
  Recipe recipe(self.shared_dice, self.size);
  recipe.method = Method::kAllReduce;
  recipe.count = 300'001;
  return recipe;
}

/// Leaves calls under way, at no particular point of their transfers. True on one rank.
bool get_under_way(Rank& self, Program& program) {
  program.start_random(2);
  program.start(large_all_reduce(self));
  program.start_random(1);
  std::this_thread::sleep_for(std::chrono::microseconds(self.own_dice.below(1500)));
  return self.shared_dice.below(self.size) == static_cast<size_t>(self.rank);
}

/// Group after group fails, beside a world that has to go on over the same links.
void fail_groups(Dice& dice, FailureCode code, void (*spoil)(Rank&, Program&, uint64_t)) {
  for (const auto& hosts : {kPair, kOneHost, kThreeHosts, kMixed}) {
    run_job(hosts, dice, [&](Rank& self) {
      Program world(self, kWorld);
      for (uint64_t group = 1; group <= 5; group++) {
        self.open(group);
        Program doomed(self, group);
        world.start_random(2);
        spoil(self, doomed, group);
        doomed.expect(code);
        self.run(group, Method::kClose);
      }
      world.finish();
      check_success(world.failure);
    });
  }
}

}  // namespace

void calls(Dice& dice) {
  for (const auto& hosts : {kPair, kOneHost, kThreeHosts, kMixed, kTwoTeams}) {
    run_job(hosts, dice, [](Rank& self) {
      Program program(self, kWorld);
      program.start_random(400 / self.size);
      program.finish();
      check_success(program.failure);
    });
  }
}

// Two whole teams and part of a third, so that a team gets a result from one before it and hands
// one on.
void scans(Dice& dice) {
  std::vector<int> hosts(2 * tuning::kTeamSize + 3);
  hosts.back() = 1;
  run_job(hosts, dice, [](Rank& self) {
    Program program(self, kWorld);
    for (const size_t count : {0, 3, 70'001}) {
      for (const Method method : {Method::kScan, Method::kScanExclusive}) {
        Recipe recipe(self.shared_dice, self.size);
        recipe.method = method;
        recipe.count = count;
        program.start(recipe);
      }
    }
    program.finish();
    check_success(program.failure);
  });
}

void aborts(Dice& dice) {
  fail_groups(dice, FailureCode::kAborted, [](Rank& self, Program& program, uint64_t group) {
    const rankwise_failure failure{sizeof failure, RANKWISE_ERR_ABORTED, 0,
                                   "aborted",      &self.rank,           1};
    if (get_under_way(self, program)) checked(rankwise_fail(self.engine, group, &failure));
  });
}

void mismatches(Dice& dice) {
  fail_groups(dice, FailureCode::kMismatch, [](Rank& self, Program& program, uint64_t) {
    program.start_random(2);
    Recipe recipe(self.shared_dice, self.size);
    recipe.method = self.shared_dice.pick({Method::kAllReduce, Method::kAllToAllSingle});
    if (self.rank == recipe.root) recipe.count = self.own_dice.pick({4, 90'000});
    program.start(recipe);
  });
}

void lost_peers(Dice& dice) {
  for (int round = 0; round < 3; round++) {
    for (const auto& hosts : {kPair, kOneHost, kThreeHosts, kMixed}) {
      std::barrier connected(std::ssize(hosts));
      run_job(hosts, dice, [&](Rank& self) {
        connected.arrive_and_wait();
        Program program(self, kWorld);
        // As when a worker is terminated: first the engine goes, and then the tensors.
        if (get_under_way(self, program)) return self.destroy_engine();
        program.expect(FailureCode::kPeerLost);
      });
    }
  }
}

}  // namespace rankwise::test
