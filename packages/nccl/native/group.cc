// Keeps a group's jobs from their submission until JavaScript has taken their outcome.
#include "group.h"

#include <stdexcept>

namespace rankwise {

Group::Group(Device& device, std::function<void(uint64_t)> notify)
    : device_(device),
      notify_(std::move(notify)),
      collectives_(device, lease_, true, std::bind_front(&Group::settle, this)),
      transfers_(device, lease_, false, std::bind_front(&Group::settle, this)),
      jobs_{{kClosing, std::make_shared<Job>()}} {}

bool Group::submit(const std::shared_ptr<Job>& job) {
  const std::lock_guard lock(mutex_);
  if (!failure_.empty() || !(job->isCollective ? collectives_ : transfers_).submit(job))
    return false;
  jobs_.emplace(job->id, job);
  return true;
}

Job::Outcome Group::wait(uint64_t id) {
  const auto job = find(id);
  if (!job) throw std::logic_error("a job was waited for twice");
  const auto isSettled = [&] { return job->outcome != Job::Outcome::kPending; };
  if (!settled_.awaitFor(std::chrono::milliseconds(100), isSettled)) return Job::Outcome::kPending;
  const std::lock_guard lock(mutex_);
  jobs_.erase(id);
  return job->outcome;
}

void Group::approve(uint64_t id) {
  const auto job = find(id);
  if (!job) return;
  job->approved = true;
  (job->isCollective ? collectives_ : transfers_).wake();
}

void Group::open(int laneId, Lane::Membership membership) {
  if (laneId == kCollectiveLane) {
    const std::lock_guard lock(mutex_);
    membership.predecessor = std::move(inherited_);
    membership.remains = remains_ = std::make_shared<Remains>(device_);
  }
  executorOf(laneId).open(laneId, std::move(membership));
}

void Group::fail(const std::string& failure, bool keepsRemains) {
  const std::lock_guard lock(mutex_);
  failure_ = failure;
  lease_.end();
  if (keepsRemains && remains_) remains_->request();
}

std::string Group::failure() {
  const std::lock_guard lock(mutex_);
  return failure_;
}

void Group::abort() {
  collectives_.stop();
  transfers_.stop();
}

void Group::inherit(Group& predecessor) {
  const std::scoped_lock lock(mutex_, predecessor.mutex_);
  inherited_ = std::move(predecessor.remains_);
}

Remains::State Group::inheritance() {
  const std::lock_guard lock(mutex_);
  return inherited_ ? inherited_->state() : Remains::State::kNone;
}

void Group::close() {
  std::call_once(closed_, [&] {
    abort();
    closer_ = std::thread([this, closing = find(kClosing)] {
      collectives_.join();
      transfers_.join();
      dropRemains();
      device_.allocator().dropStaging();
      settle(*closing, Job::Outcome::kSucceeded);
    });
  });
}

void Group::join() {
  close();
  if (closer_.joinable()) closer_.join();
}

void Group::dropRemains() {
  // Declared first, so that they are freed after the mutex is.
  std::shared_ptr<Remains> own, inherited;
  const std::lock_guard lock(mutex_);
  own.swap(remains_);
  inherited.swap(inherited_);
}

std::string Group::fault() {
  const std::string fault = collectives_.fault();
  return fault.empty() ? transfers_.fault() : fault;
}

template <typename IsLate>
std::shared_ptr<const Job> Group::oldestPending(IsLate isLate) {
  const std::lock_guard lock(mutex_);
  const auto now = Clock::now();
  std::shared_ptr<const Job> oldest;
  for (const auto& [id, job] : jobs_) {
    if (id == kClosing || job->outcome != Job::Outcome::kPending) continue;
    const std::chrono::duration<double, std::milli> age = now - job->submitted;
    if (isLate(*job, age.count()) && (!oldest || id < oldest->id)) oldest = job;
  }
  return oldest;
}

std::shared_ptr<const Job> Group::overdue() {
  return oldestPending([](const Job& job, double ageMs) { return ageMs >= job.timeoutMs; });
}

std::shared_ptr<const Job> Group::newlySlow() {
  static constexpr double kLongWaitMs = 30'000;
  const auto lastLike = [&](const Job& job) -> auto& {
    return job.isCollective ? slowCollective_ : slowTransfer_;
  };
  const auto slow = oldestPending([&](Job& job, double ageMs) {
    if (job.reported || ageMs < std::min(job.timeoutMs / 2, kLongWaitMs)) return false;
    const auto& last = lastLike(job);
    job.reported = last && last->outcome == Job::Outcome::kPending;
    return !job.reported;
  });
  if (slow) lastLike(*slow) = slow;
  return slow;
}

std::shared_ptr<Job> Group::find(uint64_t id) {
  const std::lock_guard lock(mutex_);
  const auto found = jobs_.find(id);
  return found == jobs_.end() ? nullptr : found->second;
}

void Group::settle(Job& job, Job::Outcome outcome) {
  job.outcome = outcome;
  settled_.ring();
  if (job.notifies) notify_(job.id);
}

}  // namespace rankwise
