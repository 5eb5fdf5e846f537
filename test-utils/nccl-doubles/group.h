// What a thread's calls gather between ncclGroupStart and ncclGroupEnd, and how that then runs.
#pragma once

#include <algorithm>

#include "communicator.h"

namespace doubles {

// The slow part of a call, which may wait for peers. NCCL gives each a thread.
using Job = std::function<ncclResult_t()>;

// What becomes one kernel.
struct Batch {
  ncclComm_t comm;
  CUstream stream;
  std::vector<Task> tasks;
};

template <typename Function>
auto startThread(Function function) {
  count("ncclThreads");
  return std::async(std::launch::async, std::move(function));
}

// Runs all at once, and gives the first error.
inline ncclResult_t runJobs(const std::vector<Job>& jobs) {
  std::vector<std::future<ncclResult_t>> threads;
  for (const Job& job : jobs) threads.push_back(startThread(job));
  ncclResult_t first = ncclSuccess;
  for (auto& thread : threads) {
    ncclResult_t result;
    try {
      result = thread.get();
    } catch (const Interrupted&) {
      result = warn(kRemoteError, "a connection was closed");
    }
    if (!first) first = result;
  }
  return first;
}

// As in older versions of NCCL, the job that ends a group lives in its caller's thread.
inline thread_local std::shared_ptr<BackgroundCall> lastJob;

class Group {
 public:
  int depth = 0;
  // After one, the group runs nothing.
  ncclResult_t error = ncclSuccess;

  // The thread stays inside until the group has ended.
  void enter(ncclComm_t comm) {
    if (!inside_.contains(comm)) inside_[comm] = std::make_shared<Inside>(comm);
  }

  ncclResult_t add(ncclComm_t comm, Job job) {
    jobs_.push_back(std::move(job));
    return involve(comm);
  }

  ncclResult_t add(const NcclCall& call) {
    const CUstream stream = resolve(call.stream);
    auto batch = std::ranges::find(batches_, call.comm, &Batch::comm);
    if (batch == batches_.end()) batch = batches_.insert(batch, {call.comm, stream, {}});
    if (batch->stream != stream)
      violation("the double takes one stream per communicator and group");
    batch->tasks.push_back(call.task);
    return involve(call.comm);
  }

  // `reclaim` runs last, and in the caller's thread even for a non-blocking communicator.
  void addAbort(std::function<void()> reclaim) { reclaims_.push_back(std::move(reclaim)); }

  ncclResult_t end() {
    const ncclResult_t result = error ? settle(error) : needsThread() ? runInBackground() : run();
    inside_.clear();
    for (const auto& reclaim : reclaims_) reclaim();
    return result;
  }

 private:
  ncclResult_t involve(ncclComm_t comm) {
    if (std::ranges::count(comms_, comm)) return ncclSuccess;
    comms_.push_back(comm);
    if (comm->isBlocking == comms_.front()->isBlocking) return ncclSuccess;
    return warn(ncclInvalidArgument, "blocking and non-blocking communicators are in one group");
  }

  // Before 2.23, a non-blocking launch is made by its caller, unless a send or receive connects.
  bool needsThread() const {
    if (comms_.empty() || comms_.front()->isBlocking) return false;
    if (version >= kBackgroundLaunch || !jobs_.empty()) return true;
    return std::ranges::any_of(batches_, [](const Batch& batch) {
      return std::ranges::any_of(batch.tasks, [&](const Task& task) {
        return !task.isCollective() && !batch.comm->isConnectedFor(task);
      });
    });
  }

  ncclResult_t connect() const {
    std::vector<Job> jobs = jobs_;
    for (const Batch& batch : batches_) {
      const auto isConnected = [&](const Task& task) { return batch.comm->isConnectedFor(task); };
      if (std::ranges::all_of(batch.tasks, isConnected)) continue;
      jobs.push_back([&] {
        batch.comm->connectFor(batch.tasks);
        return ncclSuccess;
      });
    }
    return runJobs(jobs);
  }

  ncclResult_t launchUnless(ncclResult_t failure) const {
    if (failure) return settle(failure);
    for (const Batch& batch : batches_) batch.comm->launch(batch.tasks, batch.stream);
    return settle(ncclSuccess);
  }

  ncclResult_t run() const { return launchUnless(connect()); }

  ncclResult_t runInBackground() const {
    if (lastJob && !lastJob->isJoined)
      violation("a thread began a call before its last was joined");
    settle(ncclInProgress);
    for (const Batch& batch : batches_) setLaunching(batch.stream, true);
    Group copy = *this;
    copy.inside_.clear();
    lastJob = std::make_shared<BackgroundCall>(startThread([group = std::move(copy)] {
      const ncclResult_t failure = group.connect();
      for (const Batch& batch : group.batches_) setLaunching(batch.stream, false);
      group.launchUnless(failure);
    }));
    for (const ncclComm_t comm : comms_) comm->job = lastJob;
    return ncclInProgress;
  }

  ncclResult_t settle(ncclResult_t result) const {
    for (const ncclComm_t comm : comms_) {
      if (!comm->isBlocking) comm->state = result;
    }
    return result;
  }

  std::map<ncclComm_t, std::shared_ptr<Inside>> inside_;
  // Those that have a job or a batch.
  std::vector<ncclComm_t> comms_;
  std::vector<Job> jobs_;
  std::vector<Batch> batches_;
  std::vector<std::function<void()>> reclaims_;
};

// As in NCCL, a group is its thread's.
inline thread_local Group group;

// A call outside a group is a group of its own.
template <typename Call>
ncclResult_t grouped(ncclComm_t comm, Call call) {
  ncclGroupStart();
  group.enter(comm);
  const ncclResult_t error = call();
  if (error) group.error = error;
  const ncclResult_t ended = ncclGroupEnd();
  return error ? error : ended;
}

inline void joinJob(ncclComm_t comm) {
  if (comm->job) std::exchange(comm->job, nullptr)->join();
}

inline ncclResult_t ensureReady(ncclComm_t comm) {
  if (comm->state == ncclInProgress) violation("a communicator was used while ncclInProgress");
  joinJob(comm);
  if (const ncclResult_t error = comm->state ? comm->state : comm->kernelError) return error;
  if (!comm->isStarted) violation("a communicator was used before it had started");
  return ncclSuccess;
}

// As in NCCL, a call's error stays with a non-blocking communicator, like an asynchronous one.
inline ncclResult_t beginCall(Counter& calls, ncclComm_t comm) {
  if (const ncclResult_t error = ensureReady(comm)) return error;
  const ncclResult_t error{calls.countCall()};
  if (error && !comm->isBlocking) comm->state = error;
  return error ? warn(error, "injected") : ncclSuccess;
}

}  // namespace doubles
