// Puts a device's launches on their streams, one at a time and in one order, and sees them end.
//
// The caller does that while it is here, since a hop through another thread costs more than a small
// collective, and the device's one thread does the rest. Neither takes a launch that may wait for
// another rank: that goes to its communicator's thread, where it holds up no other group for long.
#pragma once

#include "launch.h"

namespace rankwise {

class Scheduler {
 public:
  using Lock = std::unique_lock<std::mutex>;

  // It lasts as long as the process.
  explicit Scheduler(Device& device);

  // Never held during a call of CUDA or NCCL, so the control plane's hooks may take it.
  Lock lock() { return Lock(mutex_); }

  // These three need the lock, and leave the work to the next `poll`, `handOff` or `wake`.
  // A launch that is no collective goes ahead of those that are.
  void add(const std::shared_ptr<Queue>& queue, std::shared_ptr<Launch> launch);
  void attend(Owner& owner);
  // Drops the waiting launches of an owner that has stopped, and forgets it.
  void cancel(Owner& owner);

  // The calling thread launches what it can, and retires what has ended. It must `handOff` later.
  void poll();
  // The calling thread launches what it can, and leaves the rest to the device's thread.
  void handOff();
  // The calling thread launches nothing, so that CUDA cannot block it on a full stream.
  void retireEnded();
  void wake() { bell_.ring(); }

  // These three throw the error of a kernel that the driver has refused, once.
  // Waits until the launch that `last` holds, if any, is on its stream. False if the time is up.
  bool awaitQueued(const std::shared_ptr<Launch>& last, Clock::duration limit);
  // Waits likewise, and then has `stream` wait for it.
  void holdBack(CUstream stream, const std::shared_ptr<Launch>& lastKernel);
  void throwIfRefused(Launch& kernel);

  // For the kernels that are given no stream.
  const std::shared_ptr<Stream> defaultStream;

 private:
  void serve();
  enum Steps { kLaunch = 1, kRetire = 2 };
  bool advance(Lock& lock, int steps);
  void tendOwners();
  bool canLaunch(Queue& queue);
  bool isNextInOrder(const Launch& collective);
  bool tryLaunch(const std::shared_ptr<Queue>& queue, Lock& lock);
  bool tryStage(Launch& launch, Lock& lock);
  void launchFirst(Queue& queue, Lock& lock);
  bool tryRetire(Queue& queue, Lock& lock);
  bool isIdle() const { return active_.empty() && attended_.empty(); }

  Device& device_;
  Doorbell bell_;
  std::mutex mutex_;
  std::condition_variable queued_;
  std::vector<std::shared_ptr<Queue>> active_;
  std::vector<Owner*> attended_;
  uint64_t sequence_ = 0;
  bool isLaunching_ = false;
  bool isCallerPolling_ = false;
};

}  // namespace rankwise
