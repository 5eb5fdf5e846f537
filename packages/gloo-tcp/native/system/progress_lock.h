// The engine's lock, which a spinning holder hands over on request. A mutex would let that holder
// starve the other thread, and its unlock would stall until the message just written has left the
// core.
#pragma once

#include "system/spin_wait.h"

namespace rankwise {

class ProgressLock {
 public:
  explicit ProgressLock(Yielder& yielder) : yielder_(yielder) {}

  void lock() {
    if (wanted() || held_.exchange(true, std::memory_order_acquire)) wait_for_turn();
  }

  void unlock() { held_.store(false, std::memory_order_release); }

  /// Lets a waiting thread have its turn.
  void offer() {
    if (!wanted()) return;
    unlock();
    lock();
  }

 private:
  bool wanted() const { return asked_.load(std::memory_order_relaxed); }

  // The thread that asked first gets the lock, or a loop of quick calls would starve heartbeats.
  [[gnu::noinline]] void wait_for_turn() {
    for (int attempt = 0; asked_.exchange(true, std::memory_order_relaxed);) back_off(attempt++);
    for (int attempt = 0; held_.exchange(true, std::memory_order_acquire);) back_off(attempt++);
    asked_.store(false, std::memory_order_relaxed);
  }

  void back_off(int attempt) {
    if (attempt < 16) return platform::cpu_relax();
    if (attempt < 256 && !yielder_.is_crowded(Clock::now())) return scheduler::yield();
    scheduler::sleep_for(std::chrono::microseconds(50));
  }

  Yielder& yielder_;
  std::atomic<bool> held_{false}, asked_{false};
};

}  // namespace rankwise
