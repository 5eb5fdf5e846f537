// How threads wait: for each other, and for a device that can only be polled.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <stdexcept>
#include <thread>

namespace rankwise {

using Clock = std::chrono::steady_clock;

// Thrown by a wait that was told to stop.
struct Stopped : std::runtime_error {
  Stopped() : std::runtime_error("the group has been aborted") {}
};

// Paces a polling loop. It spins at first, since waking a thread takes longer than a small
// collective, and then sleeps for a small share of the time that has passed.
class Backoff {
 public:
  // Zero while it is time to spin.
  Clock::duration nextSleep() const {
    using namespace std::chrono_literals;
    static const auto spin = std::thread::hardware_concurrency() >= 8 ? 2000us : 20us;
    const Clock::duration waited = Clock::now() - start_;
    return waited < spin ? 0ns : std::min<Clock::duration>(waited / 64, 1ms);
  }

  void pause() const {
    const auto sleep = nextSleep();
    if (sleep.count() == 0) return std::this_thread::yield();
    std::this_thread::sleep_for(sleep);
  }

 private:
  Clock::time_point start_ = Clock::now();
};

// Wakes the threads that wait for some atomic state to change.
class Doorbell {
 public:
  // Call it after the change.
  void ring() {
    {
      const std::lock_guard lock(mutex_);
      ++rings_;
    }
    rung_.notify_all();
  }

  uint64_t rings() const { return rings_; }

  // Like `Backoff::pause`, but ends early if the bell has rung since `rings()` gave `heard`.
  void pause(const Backoff& backoff, uint64_t heard) {
    const auto time = backoff.nextSleep();
    time.count() == 0 ? std::this_thread::yield() : sleep(time, heard);
  }

  void sleep(Clock::duration time, uint64_t heard) {
    std::unique_lock lock(mutex_);
    rung_.wait_for(lock, time, [&] { return rings_ != heard; });
  }

  template <typename Condition>
  bool awaitFor(Clock::duration limit, Condition holds) {
    for (const Backoff backoff; backoff.nextSleep().count() == 0; std::this_thread::yield()) {
      if (holds()) return true;
    }
    std::unique_lock lock(mutex_);
    return rung_.wait_for(lock, limit, holds);
  }

  template <typename Condition>
  void await(Condition holds) {
    while (!awaitFor(std::chrono::hours(1), holds)) continue;
  }

 private:
  std::mutex mutex_;
  std::condition_variable rung_;
  std::atomic<uint64_t> rings_ = 0;
};

}  // namespace rankwise
