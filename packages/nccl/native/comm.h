// A group's or a pair's communicator, with its stream and its queue. A thread of its own does all
// that can wait for other ranks: the set-up, and launches that may connect. Another aborts it.
#pragma once

#include <unordered_set>

#include "bootstrap.h"
#include "job.h"
#include "origin.h"
#include "scheduler.h"

namespace rankwise {

class Comm {
 public:
  using Promise = std::promise<std::shared_ptr<NcclComm>>;

  struct Setup {
    int rank = 0;
    int size = 0;
    Bootstrap::Send send;
    // For a pair, which numbers its two ranks 0 and 1.
    bool isPair = false;
    Origin origin{};
  };

  // An error of the set-up goes to `owner`.
  Comm(Device& device, Owner& owner, Setup setup);
  // After `abort`, it waits until all is freed.
  ~Comm();

  Bootstrap& bootstrap() { return bootstrap_; }
  // Until it is true, nothing may be launched.
  bool isReady() const { return isReady_; }
  // All members are setting it up.
  bool isComing() { return !isReady_ && bootstrap_.isDecided(); }
  NcclComm& nccl() { return *nccl_; }
  bool isPair() const { return setup_.isPair; }
  // The number that NCCL has for a member of the group.
  int rankOf(int member) const { return setup_.isPair ? 1 - setup_.rank : member; }

  // NCCL connects, and so waits for its peers, at the first use of a peer or an algorithm. It picks
  // algorithms by the calls' functions and sizes. These two need the scheduler's lock.
  bool mayConnect(std::span<const JobPart> parts) const;
  void noteConnected(std::span<const JobPart> parts);

  // Starts to end its kernels and calls. If they can be revoked instead, `successor` gets it.
  void abort(std::optional<Promise> successor);

  const std::shared_ptr<Stream> stream;
  const std::shared_ptr<Queue> queue = std::make_shared<Queue>();

 private:
  void run();
  void setUp();
  void end(std::optional<Promise> successor);

  Device& device_;
  Owner& owner_;
  const Setup setup_;
  const std::shared_ptr<NcclComm> nccl_;
  std::unordered_set<uint64_t> connected_;
  std::atomic<bool> isReady_ = false;
  std::atomic<bool> isAborted_ = false;
  Doorbell bell_;
  Bootstrap bootstrap_{bell_};
  // The scheduler's lock guards it.
  std::function<void()> delegated_;
  // Frees the origin, which waits for all kernels.
  std::thread originCleanup_;
  std::thread aborter_;
  std::thread thread_;
};

}  // namespace rankwise
