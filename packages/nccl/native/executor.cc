// The executor's loop: launch what can be launched, poll what is running, report what is done.
#include "executor.h"

#include <algorithm>
#include <utility>

#include "launch.h"

namespace rankwise {
namespace {

// CUDA blocks a thread that launches into a full stream, and with it this executor's other comms.
constexpr int kMaxInFlight = 64;

bool contains(const std::vector<int>& ids, int id) {
  return std::ranges::find(ids, id) != ids.end();
}

}  // namespace

void Executor::submit(std::shared_ptr<Job> job) {
  {
    const std::lock_guard lock(mutex_);
    if (stopping_) return report(*job);
    if (!thread_.joinable()) thread_ = std::thread([this] { run(); });
    for (Part& part : job->parts) {
      if (part.commId != Part::kLocal) part.comm = &comm(part.commId);
    }
    inbox_.push_back(std::move(job));
  }
  bell_.ring();
}

void Executor::receive(const Bootstrap::Message& message) {
  const std::lock_guard lock(mutex_);
  if (stopping_) return;
  if (!thread_.joinable()) thread_ = std::thread([this] { run(); });
  comm(message.commId).receive(message);
}

void Executor::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  bell_.ring();
}

void Executor::join() {
  if (thread_.joinable()) thread_.join();
}

Comm& Executor::comm(int id) {
  if (const auto open = comms_.find(id); open != comms_.end()) return open->second;
  return comms_.try_emplace(id, device_, bell_, setupOf_(id)).first->second;
}

void Executor::report(Job& job) {
  if (!std::exchange(job.reported, true)) control->finished(control, job.id);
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
    control->failed(control, error.what());
  }
  // The control plane says when it is safe to abort.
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
  for (auto next = jobs_.begin(); next != jobs_.end() && !stopping_;) {
    const std::shared_ptr<Job> job = *next;
    if (!job->launched) {
      moved |= tryLaunch(*job, hostIsStale);
      if (inOrder_ && !job->launched) break;
    }
    moved |= poll(*job);
    hostIsStale |= inOrder_ && !job->reported && !job->hostWrites.empty();
    next = std::ranges::all_of(job->parts, &Part::done) ? jobs_.erase(next) : std::next(next);
  }
  return moved;
}

bool Executor::tryLaunch(Job& job, bool hostIsStale) {
  const bool clear = std::ranges::all_of(job.parts, [&](const Part& part) {
    return !part.comm || (part.comm->isReady() && part.comm->inFlight < kMaxInFlight &&
                          !contains(held_, part.commId));
  });
  if (inOrder_ && (!clear || (hostIsStale && !job.hostReads.empty()))) return false;
  // The local part does not wait for the comms, which is what makes a send eager.
  if (!job.staged) {
    job.stage(device_);
    if (!job.parts.empty() && !job.parts.front().comm) {
      if (!localStream_) localStream_.emplace();
      launchLocalPart(device_, job, job.parts.front(), *localStream_);
    }
  }
  if (!clear) {
    for (const Part& part : job.parts) {
      if (!contains(held_, part.commId)) held_.push_back(part.commId);
    }
    return false;
  }
  launching_ = true;
  launchOnComms(device_, job, stopping_);
  launching_ = false;
  return job.launched = true;
}

bool Executor::poll(Job& job) {
  bool moved = false;
  for (Part& part : job.parts) {
    if (part.done || !part.end || contains(running_, part.commId)) continue;
    const bool reached = part.end->isReached();
    // Asked second, so that a kernel that ended because of an error never passes for a result.
    if (part.comm && (part.awaited || !reached)) pollNccl(part.comm->handle());
    if (!reached) {
      running_.push_back(part.commId);
      continue;
    }
    if (part.comm) --part.comm->inFlight;
    part.done = moved = true;
  }
  const auto isOver = [](const Part& part) { return part.done || !part.awaited; };
  if (job.reported || !std::ranges::all_of(job.parts, isOver)) return moved;
  for (const CopyStep& step : job.hostWrites) job.resolve(step).runOnHost();
  if (std::ranges::all_of(job.parts, &Part::done)) job.release();
  report(job);
  return true;
}

// Nothing is added to the inbox or the comms once `stopping_` is set.
void Executor::tearDown() {
  collect();
  std::optional<Allocator::Busy> busy(device_.allocator());
  for (auto& [id, comm] : comms_) comm.abort();
  // An abort ends its kernels at once, but then frees memory, which waits for other groups'
  // kernels. Jobs need not wait for that, unless NCCL may still be about to launch one.
  const auto mayTouchBuffers = [&](const auto& entry) {
    return (launching_ && !entry.second.isAborted()) || (!launching_ && entry.second.isBusy());
  };
  const Backoff backoff;
  while (std::ranges::any_of(comms_, mayTouchBuffers) || (localStream_ && localStream_->isBusy())) {
    backoff.pause();
  }
  for (const auto& job : std::exchange(jobs_, {})) {
    job->release();
    report(*job);
  }

  localStream_.reset();
  std::map<int, Comm> comms;
  const std::lock_guard lock(mutex_);
  comms.swap(comms_);
}

}  // namespace rankwise
