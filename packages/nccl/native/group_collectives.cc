// A group's collectives, and the splits that take their place among them.
#include <cstdlib>
#include <utility>

#include "group.h"

namespace rankwise {

class Group::Collective : public JobLaunch {
 public:
  Collective(Group& group, const std::shared_ptr<Job>& job)
      : JobLaunch(group, job->stream ? job->stream : group.groupComm().stream, &group.groupComm(),
                  {{job, &job->parts[0]}}),
        group_(group),
        readsHost_(!job->parts[0].hostReads.empty()),
        writesHost_(!job->parts[0].hostWrites.empty()) {
    isCollective = true;
    onSuccess = [this](std::span<const JobPart> parts) {
      group_.finished_++;
      group_.hostWriters_ -= writesHost_;
      group_.finishPart(*parts[0].job);
    };
  }

  // A host array is read at the launch, when an earlier collective may have yet to write it.
  bool isHeld() const override {
    return JobLaunch::isHeld() || group_.transfers_->holdsGroupComm() ||
           (readsHost_ && group_.hostWriters_ > 0);
  }

  void begin() override {
    JobLaunch::begin();
    group_.begun_++;
    group_.hostWriters_ += writesHost_;
  }

 private:
  Group& group_;
  const bool readsHost_, writesHost_;
};

class Group::Split : public Launch {
 public:
  Split(Group& group, int color, int key)
      : Launch(&group, group.groupComm().stream),
        group_(group),
        comm_(group.groupComm()),
        color_(color),
        key_(key) {
    isCollective = true;
  }

  bool isHeld() const override { return !comm_.isReady() || group_.transfers_->holdsGroupComm(); }
  bool mayBlock() const override { return true; }
  void begin() override { group_.begun_++; }
  void enqueue(CUstream) override {
    std::exchange(child, std::nullopt)->set_value(comm_.nccl().split(color_, key_));
  }

  void retire(bool) override {
    child.reset();
    group_.finished_++;
    group_.unfinishedSplits_--;
  }

  std::optional<Comm::Promise> child{std::in_place};

 private:
  Group& group_;
  Comm& comm_;
  const int color_, key_;
};

void Group::startCollective(const std::shared_ptr<Job>& job) {
  hasCalledCollective_ = true;
  job->unfinished = 1;
  const auto launch = std::make_shared<Collective>(*this, job);
  JobLaunch::orderAfterInputs(launch, *job);
  scheduler().add(groupComm().queue, launch);
}

uint32_t Group::split(int color, int key) {
  // A child that shares its parent's resources also shares its abort.
  const char* shares = std::getenv("NCCL_COMM_SPLIT_SHARE_RESOURCES");
  const Scheduler::Lock lock = scheduler().lock();
  // A group that has had no collective may never need a communicator itself.
  if (isStopped || !hasCalledCollective_ || (shares && std::atoi(shares) != 0)) return 0;
  const auto launch = std::make_shared<Split>(*this, color, key);
  lastSplit_++;
  if (color != NCCL_SPLIT_NOCOLOR)
    splits_[lastSplit_] = {.comm = launch->child->get_future(), .parentsCleanups = cleanups_};
  unfinishedSplits_++;
  scheduler().add(groupComm().queue, launch);
  scheduler().wake();
  return lastSplit_;
}

void Group::inheritSplit(Group& parent, uint32_t split) {
  const Scheduler::Lock lock = scheduler().lock();
  if (auto entry = parent.splits_.extract(split)) origin_ = std::move(entry.mapped());
}

}  // namespace rankwise
