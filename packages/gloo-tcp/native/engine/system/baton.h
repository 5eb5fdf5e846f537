// The engine's lock, and how a thread waits for something that is about to happen.
#pragma once

#include <atomic>
#include <thread>

#include "engine/system/clock.h"
#include "engine/system/platform.h"

namespace rankwise {

/// A lock that a spinning holder hands over on request. A mutex would let that holder starve the
/// other thread, and its unlock would stall until the message just written has left the core.
class Baton {
 public:
  void lock() {
    if (!wanted() && !held_.exchange(true, std::memory_order_acquire)) return;
    // Whoever asked first goes first, or a loop of quick calls would keep heartbeats out.
    for (int attempt = 0; asked_.exchange(true, std::memory_order_relaxed);) back_off(attempt++);
    for (int attempt = 0; held_.exchange(true, std::memory_order_acquire);) back_off(attempt++);
    asked_.store(false, std::memory_order_relaxed);
  }

  void unlock() { held_.store(false, std::memory_order_release); }

  /// Lets a waiting thread have its turn.
  void offer() {
    if (!wanted()) return;
    unlock();
    lock();
  }

  bool wanted() const { return asked_.load(std::memory_order_relaxed); }

 private:
  static void back_off(int attempt) {
    if (attempt < 16) {
      platform::cpu_relax();
    } else if (attempt < 256) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
  }

  std::atomic<bool> held_{false}, asked_{false};
};

/// Spins, then yields, then says that it is time to sleep.
class Patience {
 public:
  Patience(Duration spin, Duration limit) : spin_(spin), limit_(limit) {}

  void renew() {
    since_ = kNever;
    rounds_ = 0;
    yielding_ = false;
  }

  /// False once it has run out.
  bool wait() {
    if (spin_ == Duration::zero()) yielding_ = true;
    if (yielding_) {
      has_yielded_ = true;
      std::this_thread::yield();
    } else {
      platform::cpu_relax();
    }
    return lasts();
  }

  bool has_yielded() const { return has_yielded_; }

  /// The same, without waiting.
  bool lasts() {
    // A reply usually comes before the clock is worth reading.
    if (++rounds_ % kRoundsPerReading != 0 && !yielding_) return true;
    const Time now = Clock::now();
    since_ = std::min(since_, now);
    if (now - since_ >= spin_) yielding_ = true;
    return now - since_ < limit_;
  }

 private:
  static constexpr unsigned kRoundsPerReading = 16;

  Duration spin_, limit_;
  Time since_ = kNever;
  unsigned rounds_ = 0;
  bool yielding_ = false, has_yielded_ = false;
};

}  // namespace rankwise
