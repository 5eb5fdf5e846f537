// A function that runs if the process exits while its owner lives.
#pragma once

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <functional>
#include <mutex>
#include <set>

namespace rankwise {

/// It runs before any shared library's destructors, and not in a forked child.
class AtExit {
 public:
  explicit AtExit(std::function<void()> run) : run_(std::move(run)) {
    const std::lock_guard lock(registry().mutex);
    registry().pid = ::getpid();
    registry().live.insert(this);
  }
  AtExit(const AtExit&) = delete;
  ~AtExit() {
    const std::lock_guard lock(registry().mutex);
    registry().live.erase(this);
  }

 private:
  struct Registry {
    std::mutex mutex;
    std::set<const AtExit*> live;
    std::atomic<pid_t> pid;
  };

  static Registry& registry() {
    static Registry* const all = [] {
      std::atexit(run_all);
      return new Registry;
    }();
    return *all;
  }

  static void run_all() {
    // A child may have inherited the mutex locked.
    if (registry().pid != ::getpid()) return;
    const std::lock_guard lock(registry().mutex);
    for (const AtExit* each : registry().live) {
      if (each->pid_ == ::getpid()) each->run_();
    }
  }

  const std::function<void()> run_;
  const pid_t pid_ = ::getpid();
};

}  // namespace rankwise
