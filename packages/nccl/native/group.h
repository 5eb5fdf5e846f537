// A group's native side, which the calling thread and the control thread share.
#pragma once

#include <unordered_map>

#include "executor.h"

namespace rankwise {

class Group {
 public:
  static constexpr int kCollectiveLane = 0;
  // The id of the job that settles when the group has closed.
  static constexpr uint64_t kClosing = 0;

  // `notify` is given the id of each settled job that asked for it, on any thread.
  Group(Device& device, std::function<void(uint64_t)> notify);

  // False if the group has failed.
  bool submit(const std::shared_ptr<Job>& job);
  // Blocks for a short while at most. A job that has settled by then is forgotten.
  Job::Outcome wait(uint64_t id);
  void approve(uint64_t id);
  void open(int laneId, Lane::Membership membership);
  void renewLease() { lease_.renew(); }

  // No job succeeds after it. The failure is text that JavaScript reads.
  void fail(const std::string& failure, bool keepsRemains);
  std::string failure();
  // Ends the kernels, and then all jobs.
  void abort();
  // Takes over what a failed group keeps of its communicator for collectives.
  void inherit(Group& predecessor);
  Remains::State inheritance();
  // Frees everything in the background, then settles `kClosing`.
  void close();
  // Closes, and waits for that. It must be called before the group is destroyed.
  void join();

  // What the watchdog looks at.
  bool isIdle() const { return collectives_.isIdle() && transfers_.isIdle(); }
  uint64_t finishedOn(int laneId) { return executorOf(laneId).finishedOn(laneId); }
  std::string fault();
  // The oldest job that has outlasted its timeout, if any has.
  std::shared_ptr<const Job> overdue();
  // The oldest job that has waited long, and has not been reported. While the one that it gave
  // waits on, that report stands for all others of its kind: collectives, or transfers.
  std::shared_ptr<const Job> newlySlow();

 private:
  Executor& executorOf(int laneId) { return laneId == kCollectiveLane ? collectives_ : transfers_; }
  std::shared_ptr<Job> find(uint64_t id);
  template <typename IsLate>
  std::shared_ptr<const Job> oldestPending(IsLate isLate);
  void dropRemains();
  void settle(Job& job, Job::Outcome outcome);

  Device& device_;
  const std::function<void(uint64_t)> notify_;
  Bell settled_;
  Lease lease_;
  // Apart, since a collective's launch can wait for the other ranks to make the call.
  Executor collectives_, transfers_;
  // What `newlySlow` gave last. Only the control thread asks.
  std::shared_ptr<const Job> slowCollective_, slowTransfer_;

  std::mutex mutex_;
  std::unordered_map<uint64_t, std::shared_ptr<Job>> jobs_;
  std::string failure_;
  std::shared_ptr<Remains> remains_, inherited_;
  std::once_flag closed_;
  std::thread closer_;
};

}  // namespace rankwise
