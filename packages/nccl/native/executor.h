// A thread that launches jobs on a set of lanes, watches them, and settles them.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <string>

#include "job.h"
#include "lane.h"
#include "lease.h"

namespace rankwise {

class Executor {
 public:
  using Settle = std::function<void(Job&, Job::Outcome)>;

  // Jobs keep their order within each lane. With `inOrder`, they also keep it in all else.
  Executor(Device& device, const Lease& lease, bool inOrder, Settle settle)
      : device_(device), lease_(lease), inOrder_(inOrder), settle_(std::move(settle)) {}

  // False after `stop`.
  bool submit(std::shared_ptr<Job> job);
  void open(int laneId, Lane::Membership membership);
  // Makes it look at its jobs again.
  void wake() { bell_.ring(); }

  // Aborts the lanes, and fails each unsettled job once nothing can touch its buffers.
  void stop();
  // After `stop`, waits until all is freed.
  void join();

  bool isIdle() const { return unfinished_ == 0; }
  uint64_t finishedOn(int laneId);
  // The error that has halted it, or nothing. It then waits for `stop`.
  std::string fault();

 private:
  // With the mutex held.
  Lane& lane(int id);
  void ensureThread();

  void run();
  void collect();
  bool advance();
  bool tryLaunch(Job& job, bool hostIsStale);
  bool poll(Job& job);
  void tearDown();

  Device& device_;
  const Lease& lease_;
  const bool inOrder_;
  const Settle settle_;
  Bell bell_;
  std::atomic<bool> stopping_ = false;
  std::atomic<size_t> unfinished_ = 0;

  std::mutex mutex_;
  std::list<std::shared_ptr<Job>> inbox_;
  std::map<int, Lane> lanes_;
  std::string fault_;
  std::thread thread_;

  // The thread's own.
  std::list<std::shared_ptr<Job>> jobs_;
  std::optional<Stream> localStream_;
  // In this pass over the jobs, the lanes on which an earlier one is not launched, or not finished.
  std::vector<int> held_, running_;
  bool launching_ = false;
};

}  // namespace rankwise
