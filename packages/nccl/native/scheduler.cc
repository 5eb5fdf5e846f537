// When a launch may start, and how it ends.
#include "scheduler.h"

#include <algorithm>
#include <utility>

namespace rankwise {
namespace {

using State = Launch::State;
using Launches = std::vector<std::shared_ptr<Launch>>;

// CUDA blocks a thread that launches into a full stream, which holds about 1,024 entries.
constexpr size_t kMostEntries = 256;
// While a caller polls, the device's thread looks in only this often, in case that one is blocked.
constexpr auto kNap = std::chrono::milliseconds(5);
constexpr auto kShortestHoldUp = std::chrono::milliseconds(4);

// From a caller's first `poll` to its `handOff`.
thread_local std::optional<Device::Scope> callersScope;

bool hasError(const Launch& launch) { return launch.error && !launch.error->empty(); }

// Leaves only errors and what there is still to wait for. A stream's latest launch stands for its
// earlier ones, and a cancelled launch for those that it would have followed.
void simplify(Launches& launches) {
  const auto isOver = [](const auto& launch) { return launch->state >= State::kDone; };
  if (std::ranges::none_of(launches, isOver)) return;
  for (Launches left = std::exchange(launches, {}); !left.empty();) {
    const std::shared_ptr<Launch> launch = std::move(left.back());
    left.pop_back();
    if (launch->state == State::kCancelled)
      std::ranges::copy(launch->after, std::back_inserter(left));
    if (isOver(launch) && !hasError(*launch)) continue;
    const auto other = std::ranges::find_if(launches, [&](const auto& each) {
      return each->stream == launch->stream && each->error == launch->error;
    });
    if (other == launches.end()) {
      launches.push_back(launch);
    } else if ((*other)->sequence < launch->sequence) {
      *other = launch;
    }
  }
}

bool areQueued(const Launches& launches) {
  return std::ranges::all_of(launches,
                             [](const auto& each) { return each->state >= State::kRunning; });
}

void throwError(Launch& launch) {
  if (hasError(launch)) throw std::runtime_error(std::exchange(*launch.error, {}));
}

auto firstCollective(Queue& queue) {
  auto& waiting = queue.waiting;
  if (waiting.empty() || !waiting.back()->isCollective) return waiting.end();
  return std::ranges::find_if(waiting, [](const auto& each) { return each->isCollective; });
}

void noteProgress(Queue& queue) {
  queue.stalledSince.reset();
  queue.isOvertaken = false;
}

bool isAbandoned(const Launch& launch) {
  return launch.hasFailed || (launch.owner && launch.owner->isStopped);
}

void fail(Launch& launch, std::shared_ptr<std::string> error) {
  if (std::exchange(launch.hasFailed, true)) return;
  if (launch.owner) return launch.owner->fail(std::exchange(*error, {}));
  launch.error = std::move(error);
}

void retire(Launch& launch, State state) {
  launch.state = state;
  launch.retire(state == State::kDone && !launch.hasFailed);
  launch.stream.reset();
  launch.busy.reset();
}

std::shared_ptr<std::string> errorOf(auto step) {
  try {
    step();
    return nullptr;
  } catch (const std::exception& error) {
    return std::make_shared<std::string>(error.what());
  }
}

}  // namespace

Scheduler::Scheduler(Device& device)
    : defaultStream(std::make_shared<Stream>(device)), device_(device) {
  std::thread(&Scheduler::serve, this).detach();
}

void Scheduler::add(const std::shared_ptr<Queue>& queue, std::shared_ptr<Launch> launch) {
  launch->sequence = ++sequence_;
  const auto place = launch->isCollective ? queue->waiting.end() : firstCollective(*queue);
  queue->waiting.insert(place, std::move(launch));
  if (!std::exchange(queue->isActive, true)) active_.push_back(queue);
}

void Scheduler::attend(Owner& owner) {
  if (!owner.isStopped && std::ranges::count(attended_, &owner) == 0) attended_.push_back(&owner);
}

void Scheduler::cancel(Owner& owner) {
  std::erase(attended_, &owner);
  std::vector<std::shared_ptr<Launch>> cancelled;
  for (const auto& queue : active_) {
    std::erase_if(queue->waiting, [&](const auto& launch) {
      const bool isCancelled = launch->owner == &owner && launch->state == State::kWaiting;
      if (isCancelled) cancelled.push_back(launch);
      return isCancelled;
    });
  }
  // Oldest first, so that no long chain of cancelled launches is left.
  std::ranges::sort(cancelled, {}, [](const auto& launch) { return launch->sequence; });
  for (const auto& launch : cancelled) {
    simplify(launch->after);
    retire(*launch, State::kCancelled);
  }
  queued_.notify_all();
}

void Scheduler::poll() {
  // An error comes again in the launch that needs the device.
  if (!callersScope) errorOf([&] { callersScope.emplace(device_); });
  Lock lock(mutex_);
  isCallerPolling_ = true;
  advance(lock, kLaunch | kRetire);
}

void Scheduler::retireEnded() {
  Lock lock(mutex_);
  advance(lock, kRetire);
}

void Scheduler::handOff() {
  Lock lock(mutex_);
  isCallerPolling_ = false;
  advance(lock, kLaunch);
  const bool isOver = isIdle();
  lock.unlock();
  callersScope.reset();
  if (!isOver) wake();
}

bool Scheduler::awaitQueued(const std::shared_ptr<Launch>& last, Clock::duration limit) {
  Lock lock(mutex_);
  if (!last) return true;
  Launches launches{last};
  const auto isQueued = [&] {
    simplify(launches);
    return areQueued(launches);
  };
  if (!queued_.wait_for(lock, limit, isQueued)) return false;
  for (const auto& launch : launches) throwError(*launch);
  return true;
}

void Scheduler::holdBack(CUstream stream, const std::shared_ptr<Launch>& lastKernel) {
  Lock lock(mutex_);
  const std::shared_ptr<Launch> kernel = lastKernel;
  if (!kernel) return;
  queued_.wait(lock, [&] { return kernel->state >= State::kRunning; });
  throwError(*kernel);
  lock.unlock();
  if (kernel->end) kernel->end->holdBack(stream);
}

void Scheduler::throwIfRefused(Launch& kernel) {
  const Lock lock(mutex_);
  throwError(kernel);
}

void Scheduler::serve() {
  Backoff backoff;
  for (uint64_t heard = 0;;) {
    if (std::exchange(heard, bell_.rings()) != heard) backoff = {};
    Lock lock(mutex_);
    const bool hasMoved = advance(lock, kLaunch | kRetire), isOver = isIdle();
    const bool isSpare = isCallerPolling_;
    lock.unlock();
    if (isOver) {
      device_.allocator().trim();
      bell_.await([&] { return bell_.rings() != heard; });
    } else if (isSpare) {
      bell_.sleep(kNap, heard);
    } else if (hasMoved) {
      backoff = {};
    } else {
      bell_.pause(backoff, heard);
    }
  }
}

// Gives whether anything happened. Other threads may change `active_` whenever the lock is let go.
bool Scheduler::advance(Lock& lock, int steps) {
  tendOwners();
  bool hasMoved = false;
  for (size_t index = 0; index < active_.size(); index++) {
    const std::shared_ptr<Queue> queue = active_[index];
    while ((steps & kLaunch) && tryLaunch(queue, lock)) hasMoved = true;
    while ((steps & kRetire) && tryRetire(*queue, lock)) hasMoved = true;
  }
  if (hasMoved) tendOwners();
  std::erase_if(active_, [](const auto& queue) {
    queue->isActive = !queue->waiting.empty() || !queue->running.empty();
    return !queue->isActive;
  });
  return hasMoved;
}

void Scheduler::tendOwners() {
  std::erase_if(attended_, [](Owner* owner) { return owner->isStopped || !owner->tend(); });
}

bool Scheduler::canLaunch(Queue& queue) {
  if (isLaunching_ || queue.waiting.empty()) return false;
  Launch& next = *queue.waiting.front();
  if (next.state != State::kWaiting || (next.owner && next.owner->isStopped)) return false;
  simplify(next.after);
  if (next.isHeld() || !areQueued(next.after)) return false;
  // The queue is limited too, since NCCL orders a communicator's kernels in a stream of its own.
  const size_t entries = std::min(next.entries, kMostEntries);
  if (std::max(queue.entries, next.stream->entries) + entries > kMostEntries) return false;
  next.isSlow = next.entries > kMostEntries || next.mayBlock();
  if (next.isSlow) {
    // While it blocks, its communicator cannot vouch for earlier launches. With no thread of its
    // own, it needs an idle stream, on which it cannot block for long.
    const auto isRunning = [](const auto& each) { return each->state == State::kRunning; };
    if (!queue.running.empty()) return false;
    if (!queue.delegate && std::ranges::any_of(next.after, isRunning)) return false;
  }
  return !next.isCollective || isNextInOrder(next);
}

bool Scheduler::isNextInOrder(const Launch& collective) {
  bool isNext = true;
  for (const auto& queue : active_) {
    const auto other = firstCollective(*queue);
    if (other == queue->waiting.end() || (*other)->sequence >= collective.sequence) continue;
    const auto now = Clock::now();
    queue->stalledSince = queue->stalledSince.value_or(now);
    if (!queue->isOvertaken && now - *queue->stalledSince >= queue->longestHoldUp) {
      queue->isOvertaken = true;
      // A program that needs this once is likely to need it at every step.
      queue->longestHoldUp = std::max<Clock::duration>(queue->longestHoldUp / 2, kShortestHoldUp);
    }
    isNext &= queue->isOvertaken || (*other)->owner->isStopped;
  }
  return isNext;
}

bool Scheduler::tryLaunch(const std::shared_ptr<Queue>& queue, Lock& lock) {
  if (!canLaunch(*queue)) return false;
  Launch& next = *queue->waiting.front();
  next.state = State::kLaunching;
  if (next.owner) next.owner->inFlight++;
  next.begin();
  isLaunching_ = true;
  if (queue->delegate && (next.isSlow || !tryStage(next, lock))) {
    queue->delegate([this, queue] {
      Lock theirs(mutex_);
      launchFirst(*queue, theirs);
      theirs.unlock();
      wake();
    });
  } else {
    launchFirst(*queue, lock);
  }
  isLaunching_ = false;
  return true;
}

// False if the launch has to wait for memory. Any other error comes again when it is enqueued.
bool Scheduler::tryStage(Launch& launch, Lock& lock) {
  if (!launch.needsStaging) return true;
  lock.unlock();
  bool isStaged = true;
  errorOf([&] {
    const Device::Scope scope(device_);
    isStaged = launch.stage(false);
  });
  lock.lock();
  // The communicator of a group that has stopped meanwhile may have no thread any more.
  return isStaged || launch.owner->isStopped;
}

void Scheduler::launchFirst(Queue& queue, Lock& lock) {
  const std::shared_ptr<Launch> launch = queue.waiting.front();
  auto awaited = std::exchange(launch->after, {});
  if (!queue.running.empty()) awaited.push_back(queue.running.back());
  for (const auto& earlier : awaited) {
    if (hasError(*earlier)) fail(*launch, earlier->error);
  }
  std::erase_if(awaited, [&](const auto& earlier) {
    return earlier->state == State::kDone || earlier->stream == launch->stream || !earlier->end;
  });
  const bool isSkipped = isAbandoned(*launch);
  lock.unlock();

  std::shared_ptr<std::string> error;
  const auto laterError = errorOf([&] {
    const Device::Scope scope(device_);
    launch->busy.emplace(device_.allocator());
    const CUstream stream = launch->stream->handle();
    error = errorOf([&] {
      for (const auto& earlier : awaited) earlier->end->holdBack(stream);
      for (const Event& event : std::exchange(launch->prerequisites, {})) event.holdBack(stream);
      if (isSkipped) return;
      if (launch->needsStaging) launch->stage(true);
      launch->enqueue(stream);
    });
    // Also after an error, since some of the work may be on the stream.
    launch->end.emplace(device_, stream);
  });

  lock.lock();
  if (error || laterError) fail(*launch, error ? error : laterError);
  launch->state = State::kRunning;
  queue.waiting.pop_front();
  queue.running.push_back(launch);
  queue.entries += launch->entries;
  launch->stream->entries += launch->entries;
  noteProgress(queue);
  queued_.notify_all();
}

bool Scheduler::tryRetire(Queue& queue, Lock& lock) {
  if (queue.running.empty() || queue.isPolled) return false;
  const std::shared_ptr<Launch> launch = queue.running.front();
  const bool wantsResult = !isAbandoned(*launch);
  queue.isPolled = true;
  lock.unlock();

  // A stream that CUDA gives an error for runs nothing any more.
  bool isOver = true;
  const auto error = errorOf([&] {
    const Device::Scope scope(device_);
    isOver = launch->end ? launch->end->isReached()
                         : cuda.cuStreamQuery(launch->stream->handle()) != CUDA_ERROR_NOT_READY;
    if (wantsResult) isOver = launch->poll(isOver);
  });

  lock.lock();
  queue.isPolled = false;
  if (error) fail(*launch, error);
  if (!isOver) return false;
  launch->hasFailed |= !wantsResult;
  queue.running.pop_front();
  queue.entries -= launch->entries;
  launch->stream->entries -= launch->entries;
  noteProgress(queue);
  retire(*launch, State::kDone);
  if (launch->owner) launch->owner->inFlight--;
  return true;
}

}  // namespace rankwise
