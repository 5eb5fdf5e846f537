// Runs random programs through the rendezvous of several ranks, with messages and kernels delayed
// at random. A kernel ends only while every kernel that it is linked to is first on its
// communicator.
//
// `rendezvous KIND COUNT` prints how many programs hung or mixed up their data, and the kernels and
// pairs that they took.
#include "../native/rendezvous.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <set>
#include <string>
#include <utility>

using namespace rankwise;

namespace {

constexpr int kGroupComm = -1;

struct End {
  int peer;
  bool isSend;
  // The same at both ends of a transfer.
  int id;
};

// With no ends, a collective.
struct Call : Batch {
  std::vector<End> ends;
  size_t unfinished = 1;
};

struct Instruction {
  bool isAwait;
  std::shared_ptr<Call> call;
};

using Program = std::deque<Instruction>;
// A collective's has one entry.
using Kernel = std::vector<Rendezvous::Transfer>;

Call& callOf(const Rendezvous::Transfer& transfer) { return static_cast<Call&>(*transfer.batch); }
End endOf(const Rendezvous::Transfer& transfer) { return callOf(transfer).ends[transfer.index]; }
bool isCollective(const Kernel& kernel) { return callOf(kernel[0]).ends.empty(); }

std::mt19937 generator;
int below(int limit) { return generator() % limit; }

struct Rank final : Rendezvous::Listener {
  void send(int peer, const Rendezvous::Message& message) override {
    outbox[peer].push_back(message);
  }
  void openGroupComm() override {}
  void launch(std::optional<int> pair, Kernel kernel) override {
    for (const auto& transfer : kernel) {
      const auto [peer, isSend, id] = endOf(transfer);
      // NCCL matches in order, so one that overtakes would get another's data.
      if (std::exchange(lastIds[{pair.has_value(), peer, isSend}], id) > id) isOutOfOrder = true;
    }
    comms[pair.value_or(kGroupComm)].push_back(std::move(kernel));
    launches++;
    if (pair) pairs.insert(*pair);
  }

  void runProgram() {
    if (program.empty() || (program[0].isAwait && program[0].call->unfinished > 0)) return;
    const auto [isAwait, call] = program[0];
    program.pop_front();
    if (isAwait) return;
    if (call->ends.empty()) return collectives.push_back(call);
    for (size_t index = 0; index < call->ends.size(); index++) {
      rendezvous.add(call->ends[index].peer, call->ends[index].isSend, {call, index});
    }
    unready.push_back(call);
  }

  void beginCollective() {
    if (collectives.empty() || rendezvous.holdsGroupComm()) return;
    comms[kGroupComm].push_back({{collectives[0], 0}});
    collectives.pop_front();
    begun++;
  }

  Rendezvous rendezvous{*this};
  Program program;
  std::map<int, std::deque<Rendezvous::Message>> outbox;
  std::deque<std::shared_ptr<Call>> collectives, unready;
  std::map<int, std::deque<Kernel>> comms;
  uint64_t begun = 0, finished = 0;
  int launches = 0;
  std::set<int> pairs;
  std::map<std::tuple<bool, int, bool>, int> lastIds;
  bool isOutOfOrder = false;
  // Whether `advance` is due, by its own word or after a change.
  bool isAttended = false;
};

class World {
 public:
  explicit World(const std::vector<Program>& programs) : ranks(programs.size()) {
    for (size_t rank = 0; rank < ranks.size(); rank++) ranks[rank].program = programs[rank];
  }

  // Time passes only while nothing else can happen, unless `isHasty`. False if it hangs.
  bool run(bool isHasty) {
    const int size = ranks.size();
    for (int idle = 0, waits = 0; waits < 5;) {
      if (std::ranges::all_of(ranks, [](Rank& each) { return each.program.empty(); })) return true;
      if (step(below(size), below(size))) {
        idle = waits = 0;
        if (isHasty && below(40) == 0) now_ += Rendezvous::kPatience;
      } else if (++idle > 200 * size * size) {
        now_ += Rendezvous::kPatience;
        idle = 0;
        waits++;
      }
    }
    return false;
  }

  std::deque<Rank> ranks;

 private:
  bool step(int own, int other) {
    Rank& rank = ranks[own];
    switch (below(6)) {
      case 0: {
        const size_t before = rank.program.size();
        rank.runProgram();
        rank.isAttended |= rank.program.size() < before;
        return rank.program.size() < before;
      }
      case 1:
        if (rank.unready.empty()) return false;
        std::swap(rank.unready[0], rank.unready[below(rank.unready.size())]);
        rank.unready[0]->isReady = rank.isAttended = true;
        rank.unready.pop_front();
        return true;
      case 2:
        if (rank.outbox[other].empty()) return false;
        ranks[other].rendezvous.receive(own, rank.outbox[other][0]);
        rank.outbox[other].pop_front();
        return ranks[other].isAttended = true;
      case 3:
        if (rank.isAttended) {
          const auto state = rank.begun == rank.finished ? Rendezvous::GroupComm::kFree
                                                         : Rendezvous::GroupComm::kBusy;
          rank.isAttended = rank.rendezvous.advance(
              {state, rank.begun, !std::ranges::all_of(rank.comms[kGroupComm], isCollective)},
              now_);
        }
        return false;
      case 4:
        rank.beginCollective();
        return false;
      default:
        return endKernels(own, own == other ? kGroupComm : other);
    }
  }

  // Ends the first kernel of a rank's communicator with all that it is linked to, if they all run.
  bool endKernels(int own, int comm) {
    const auto queueOf = [&](int rank) -> std::deque<Kernel>& {
      return ranks[rank].comms[comm == kGroupComm || rank == own ? comm : own];
    };
    if (queueOf(own).empty()) return false;
    const bool areCollectives = isCollective(queueOf(own)[0]);
    std::vector<int> linked{own};
    std::multiset<int> ids;
    const auto link = [&](int rank) {
      if (std::ranges::count(linked, rank) == 0) linked.push_back(rank);
    };
    // Every other collective is a broadcast, which can end on its root before the others have it.
    const bool isBroadcast = areCollectives && ranks[own].finished % 2 == 0;
    if (isBroadcast && own != 0 && ranks[0].finished <= ranks[own].finished) return false;
    // So can some sends, which fit in NCCL's buffers.
    const auto fits = [](const auto& transfer) {
      return endOf(transfer).isSend && endOf(transfer).id % 2;
    };
    const bool isBuffered = !areCollectives && std::ranges::all_of(queueOf(own)[0], fits);
    if (isBuffered) {
      for (const auto& transfer : queueOf(own)[0]) buffered_.insert(endOf(transfer).id);
    }
    const bool endsAlone = isBroadcast || isBuffered;
    for (size_t next = 0; next < linked.size() && !endsAlone; next++) {
      const auto& queue = queueOf(linked[next]);
      if (queue.empty() || isCollective(queue[0]) != areCollectives) return false;
      // NCCL asks for one order of a communicator's calls on all ranks.
      if (comm == kGroupComm && ranks[linked[next]].finished != ranks[own].finished) return false;
      if (areCollectives) {
        for (size_t rank = 0; rank < ranks.size(); rank++) link(rank);
        continue;
      }
      for (const auto& transfer : queue[0]) {
        if (buffered_.contains(endOf(transfer).id)) continue;
        link(endOf(transfer).peer);
        ids.insert(endOf(transfer).id);
      }
    }
    if (std::ranges::any_of(ids, [&](int id) { return ids.count(id) != 2; })) return false;
    for (const int rank : linked) {
      for (const auto& transfer : queueOf(rank)[0]) callOf(transfer).unfinished--;
      queueOf(rank).pop_front();
      ranks[rank].finished += areCollectives;
    }
    return true;
  }

  Rendezvous::Time now_{};
  std::set<int> buffered_;
};

// Each rank starts all its calls of a step, and then awaits them. So no program hangs by itself.
void addStep(std::vector<Program>& programs, const std::vector<std::vector<End>>& ends,
             bool splits) {
  for (size_t rank = 0; rank < programs.size(); rank++) {
    std::vector<std::shared_ptr<Call>> calls;
    if (ends.empty()) calls.push_back(std::make_shared<Call>());
    for (const End& end : ends.empty() ? std::vector<End>() : ends[rank]) {
      if (calls.empty() || (splits && below(2))) calls.push_back(std::make_shared<Call>());
      calls.back()->ends.push_back(end);
      calls.back()->unfinished = calls.back()->ends.size();
    }
    for (const auto& call : calls) {
      std::set<int> peers;
      for (const End& end : call->ends) peers.insert(end.peer);
      call->isWithEveryPeer = programs.size() > 2 && peers.size() + 1 == programs.size();
    }
    for (const bool isAwait : {false, true}) {
      for (const auto& call : calls) programs[rank].push_back({isAwait, call});
    }
  }
}

// Starting a call sooner never makes a program hang, while calls of one kind keep their order.
void overlap(Program& program) {
  for (size_t swaps = 4 * program.size(); swaps > 0 && program.size() > 1; swaps--) {
    const size_t at = below(program.size() - 1);
    Instruction &first = program[at], &second = program[at + 1];
    if (!second.isAwait &&
        (first.isAwait || first.call->ends.empty() != second.call->ends.empty())) {
      std::swap(first, second);
    }
  }
}

constexpr int kSteps = 12;

std::vector<Program> randomPrograms(const std::string& kind) {
  const int size = 2 + below(5);
  std::vector<Program> programs(size);
  int id = 0;
  for (int step = 0; step < kSteps; step++) {
    if (below(3) == 0) addStep(programs, {}, false);
    const int rarity = kind == "every-peer" ? 1 : 1 + below(6);
    std::vector<std::vector<End>> ends(size);
    for (int from = 0; from < size; from++) {
      for (int to = 0; to < size; to++) {
        if (from == to || below(rarity) != 0) continue;
        ends[from].push_back({to, true, ++id});
        ends[to].push_back({from, false, id});
      }
    }
    addStep(programs, ends, kind != "every-peer" && below(2));
  }
  if (kind == "overlapped") std::ranges::for_each(programs, overlap);
  return programs;
}

}  // namespace

int main(int, char** arguments) {
  const std::string kind = arguments[1];
  int hung = 0, outOfOrder = 0, pairs = 0, mostKernels = 0;
  for (int seed = std::atoi(arguments[2]); seed > 0; seed--) {
    generator.seed(seed);
    World world(randomPrograms(kind));
    hung += !world.run(kind == "overlapped" && seed % 2);
    for (Rank& rank : world.ranks) {
      outOfOrder += rank.isOutOfOrder;
      pairs += rank.pairs.size();
      mostKernels = std::max(mostKernels, rank.launches);
    }
  }
  std::printf(R"({"hung": %d, "outOfOrder": %d, "pairs": %d, "mostKernelsPerStep": %g})", hung,
              outOfOrder, pairs, 1.0 * mostKernels / kSteps);
}
