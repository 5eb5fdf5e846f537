// When, and on which communicator, large sends and receives are launched. A state machine with no
// I/O, which test/rendezvous.cc runs through random programs.
//
// A transfer is launched only once both ends have posted it, so no kernel waits for a program. But
// the kernels of one communicator run one after another, so all ranks must also launch them in one
// order. The two ends settle that in a round of one vote each, as in Skeen's atomic multicast:
//
// - A vote for the group's communicator holds the number of collectives that the rank has begun,
//   all of them finished, and a timestamp above that of any transfer that it has in flight.
// - If both have the same number, the transfers get the greater timestamp. A rank launches them by
//   rising timestamp, equal ones in one kernel, and nothing while a vote of its own is open.
//
// So the transfers with the lowest timestamp are first in line on all their ranks, and end. With
// none in flight all timestamps are equal, which makes each rank's batch one kernel.
//
// While a collective is in the way, the two try again later. It may be waiting for this very
// transfer, so in the end they take a communicator of their own, where their rounds are the order.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

namespace rankwise {

// The transfers of one call.
struct Batch {
  // Whether their buffers are ready. No transfer is posted before, nor any later one on its way.
  bool isReady = false;
  // These two count only the large ones.
  size_t unmatched = 0;
  bool isWithEveryPeer = false;
};

class Rendezvous {
 public:
  using Time = std::chrono::steady_clock::time_point;

  // How long a transfer waits for the group's communicator, or for the rest of its batch.
  static constexpr std::chrono::seconds kPatience{1};

  struct Transfer {
    std::shared_ptr<Batch> batch;
    size_t index;
  };

  struct Vote {
    enum Route : uint32_t { kNone, kGroup, kLater, kPair };

    Route route = kNone;
    // The voter has a batch with every peer, all of whom have posted.
    uint32_t hasMetEveryPeer = false;
    // How many of the oldest transfers it is about.
    uint64_t sends = 0, receives = 0;
    uint64_t collectives = 0;
    uint64_t timestamp = 0;
  };

  struct Message {
    // Newly posted.
    uint64_t sends = 0, receives = 0;
    Vote vote{};
  };

  struct GroupComm {
    enum State { kAbsent, kComing, kBusy, kFree, kGone };

    State state;
    // How many collectives have begun on it.
    uint64_t collectives;
    // Whether any that were launched on it are unfinished.
    bool hasTransfers;
  };

  class Listener {
   public:
    virtual void send(int peer, const Message& message) = 0;
    virtual void openGroupComm() = 0;
    // As one kernel, after those before it. With no `pair`, ahead of any collective not yet begun.
    virtual void launch(std::optional<int> pair, std::vector<Transfer> transfers) = 0;

   protected:
    ~Listener() = default;
  };

  explicit Rendezvous(Listener& listener) : listener_(listener) {}

  void add(int peer, bool isSend, Transfer transfer);
  void receive(int peer, const Message& message);
  // Call it after any change. While it gives true, also as time passes and `comm` changes.
  bool advance(GroupComm comm, Time now);

  // While it is true, no collective may begin.
  bool holdsGroupComm() const { return openVotes_ > 0 || !scheduled_.empty(); }

 private:
  // The transfers one way that are not yet agreed on: first the matched, then the other posted.
  struct Direction {
    std::deque<Transfer> transfers;
    size_t matched = 0, posted = 0;
    // The other end's posts that have no match here.
    uint64_t unmatchedPosts = 0;

    // Gives how many it newly posts.
    size_t postAndMatch();
    bool anyMatched(auto holds) const;
    void take(size_t count, std::vector<Transfer>& into);
  };

  struct Peer {
    // After a round that settled nothing, the end that was in the way starts the next.
    enum Turn { kEither, kOurs, kTheirs };

    Direction sends, receives;
    size_t unannouncedSends = 0, unannouncedReceives = 0;
    std::optional<Vote> ours, theirs;
    Turn turn = kEither;
    // How many collectives the peer had begun at its last vote.
    uint64_t collectives = 0;
    std::optional<Time> waitingSince;
    bool hasPairComm = false;

    bool anyMatched(auto holds) const {
      return sends.anyMatched(holds) || receives.anyMatched(holds);
    }
  };

  // Empty if it has to wait, and `kNone` if there is nothing to vote on.
  std::optional<Vote> decide(Peer& peer, GroupComm comm, Time now);
  void settle(int rank, Peer& peer);

  Listener& listener_;
  std::map<int, Peer> peers_;
  // For the group's communicator, by timestamp.
  std::map<uint64_t, std::vector<Transfer>> scheduled_;
  int openVotes_ = 0;
  // The highest timestamp that may be unfinished.
  uint64_t clock_ = 0;
};

}  // namespace rankwise
