// The executor's loop: launch what can be launched, poll what is running, settle what is done.
#include "executor.h"

#include <algorithm>
#include <utility>

#include "launch.h"

namespace rankwise {
namespace {

// CUDA blocks a thread that launches into a full stream, and with it this executor's other lanes.
constexpr int kMaxInFlight = 64;

bool contains(const std::vector<int>& ids, int id) {
  return std::ranges::find(ids, id) != ids.end();
}

bool isSettled(const Job& job) { return job.outcome != Job::Outcome::kPending; }

}  // namespace

bool Executor::submit(std::shared_ptr<Job> job) {
  {
    const std::lock_guard lock(mutex_);
    if (stopping_) return false;
    ensureThread();
    for (Part& part : job->parts) {
      if (part.laneId != Part::kLocal) part.lane = &lane(part.laneId);
    }
    inbox_.push_back(std::move(job));
    ++unfinished_;
  }
  wake();
  return true;
}

void Executor::open(int laneId, Lane::Membership membership) {
  const std::lock_guard lock(mutex_);
  if (stopping_) return;
  ensureThread();
  lane(laneId).open(std::move(membership));
}

void Executor::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake();
}

void Executor::join() {
  if (thread_.joinable()) thread_.join();
}

uint64_t Executor::finishedOn(int laneId) {
  const std::lock_guard lock(mutex_);
  const auto found = lanes_.find(laneId);
  return found == lanes_.end() ? 0 : found->second.finished.load();
}

std::string Executor::fault() {
  const std::lock_guard lock(mutex_);
  return fault_;
}

Lane& Executor::lane(int id) { return lanes_.try_emplace(id, device_, bell_).first->second; }

void Executor::ensureThread() {
  if (!thread_.joinable()) thread_ = std::thread([this] { run(); });
}

void Executor::run() {
  try {
    device_.makeCurrent();
    Backoff backoff;
    uint64_t collected = -1;
    for (uint64_t heard = bell_.rings(); !stopping_; heard = bell_.rings()) {
      if (std::exchange(collected, heard) != heard) {
        collect();
        backoff = {};
      }
      if (advance()) {
        backoff = {};
      } else if (jobs_.empty()) {
        bell_.await([&] { return bell_.rings() != heard; });
      } else {
        bell_.pause(backoff, heard);
      }
    }
  } catch (const Stopped&) {
  } catch (const std::exception& error) {
    const std::lock_guard lock(mutex_);
    fault_ = error.what();
  }
  // A fault may be the echo of a lost rank, so it is for the watchdog to say what happened.
  bell_.await([&] { return stopping_.load(); });
  tearDown();
}

void Executor::collect() {
  const std::lock_guard lock(mutex_);
  jobs_.splice(jobs_.end(), inbox_);
}

// Gives whether anything happened.
bool Executor::advance() {
  held_.clear();
  running_.clear();
  bool moved = false;
  bool hostIsStale = false;
  bool earlierIsPending = false;
  for (auto next = jobs_.begin(); next != jobs_.end() && !stopping_;) {
    const std::shared_ptr<Job> job = *next;
    if (!job->launched) {
      moved |= tryLaunch(*job, hostIsStale);
      if (inOrder_ && !job->launched) break;
    }
    moved |= poll(*job);
    hostIsStale |= inOrder_ && !job->delivered && !job->hostWrites.empty();

    const bool settles = job->delivered && job->approved && !earlierIsPending && lease_.holds();
    if (settles && std::ranges::all_of(job->parts, &Part::done)) {
      job->release();
      next = jobs_.erase(next);
      --unfinished_;
    } else {
      ++next;
    }
    if (settles && !isSettled(*job)) {
      settle_(*job, Job::Outcome::kSucceeded);
      moved = true;
    }
    earlierIsPending |= inOrder_ && !settles;
  }
  return moved;
}

bool Executor::tryLaunch(Job& job, bool hostIsStale) {
  const bool clear = std::ranges::all_of(job.parts, [&](const Part& part) {
    return !part.lane || (part.lane->isReady() && part.lane->inFlight < kMaxInFlight &&
                          !contains(held_, part.laneId));
  });
  if (inOrder_ && (!clear || (hostIsStale && !job.hostReads.empty()))) return false;
  // The local part does not wait for the lanes, which is what makes a send eager.
  if (!job.staged) {
    job.stage(device_);
    if (!job.parts.empty() && !job.parts.front().lane) {
      if (!localStream_) localStream_.emplace();
      launchLocalPart(device_, job, job.parts.front(), *localStream_);
    }
  }
  if (!clear) {
    for (const Part& part : job.parts) {
      if (!contains(held_, part.laneId)) held_.push_back(part.laneId);
    }
    return false;
  }
  launching_ = true;
  launchOnLanes(device_, job, stopping_);
  launching_ = false;
  return job.launched = true;
}

bool Executor::poll(Job& job) {
  bool moved = false;
  for (Part& part : job.parts) {
    if (part.done || !part.end || contains(running_, part.laneId)) continue;
    const bool reached = part.end->isReached();
    // Asked second, so that a kernel that ended because of an error never passes for a result.
    if (part.lane) pollNccl(part.lane->comm());
    if (!reached) {
      running_.push_back(part.laneId);
      continue;
    }
    if (part.lane) {
      --part.lane->inFlight;
      part.lane->finished = part.mark;
    }
    part.done = moved = true;
  }
  const auto isOver = [](const Part& part) { return part.done || !part.awaited; };
  if (!job.delivered && std::ranges::all_of(job.parts, isOver)) {
    for (const CopyStep& step : job.hostWrites) job.resolve(step).runOnHost();
    job.delivered = true;
  }
  return moved;
}

// Nothing is added to the inbox or the lanes once `stopping_` is set.
void Executor::tearDown() {
  collect();
  std::optional<Allocator::Busy> busy(device_.allocator());
  for (auto& [id, lane] : lanes_) lane.abort();
  // An abort ends its kernels at once, but then frees memory, which waits for other groups'
  // kernels. Jobs need not wait for that, unless NCCL may still be about to launch one.
  const auto mayTouchBuffers = [&](const auto& entry) {
    return (launching_ && !entry.second.isAborted()) || (!launching_ && entry.second.isBusy());
  };
  const Backoff backoff;
  while (std::ranges::any_of(lanes_, mayTouchBuffers) || (localStream_ && localStream_->isBusy())) {
    backoff.pause();
  }
  for (const auto& job : std::exchange(jobs_, {})) {
    job->release();
    if (!isSettled(*job)) settle_(*job, Job::Outcome::kFailed);
  }
  unfinished_ = 0;

  localStream_.reset();
  std::map<int, Lane> lanes;
  const std::lock_guard lock(mutex_);
  lanes.swap(lanes_);
}

}  // namespace rankwise
