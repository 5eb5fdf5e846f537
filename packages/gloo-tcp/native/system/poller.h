// Sleeping until a descriptor is ready, and waking the sleeper from another thread.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <vector>

#include "system/scheduler.h"
#include "system/socket.h"

namespace rankwise {

/// Built anew for each sleep. Plain poll() will do, because a rank has few connections.
class Poller {
 public:
  void watch(int fd, bool also_writable, std::function<void()> on_ready = {}) {
    fds_.push_back({fd, static_cast<short>(also_writable ? POLLIN | POLLOUT : POLLIN), 0});
    handlers_.push_back(std::move(on_ready));
  }

  /// Whether a descriptor is ready.
  bool sleep(Duration limit) { return scheduler::poll(fds_, limit); }

  void dispatch() {
    for (size_t i = 0; i < fds_.size(); i++) {
      if (fds_[i].revents && handlers_[i]) handlers_[i]();
    }
  }

  void clear() {
    fds_.clear();
    handlers_.clear();
  }

 private:
  std::vector<pollfd> fds_;
  std::vector<std::function<void()>> handlers_;
};

/// Ends a poller's sleep from any thread. Several rings before it wakes count as one.
class Doorbell {
 public:
  Doorbell() { std::tie(inside_, outside_) = Socket::pair(); }

  void ring() {
    if (!rung_.exchange(true)) outside_.write(std::array<std::byte, 1>{});
  }

  void watch(Poller& poller) {
    poller.watch(inside_.fd(), false, [this] {
      std::array<std::byte, 1> ring;
      inside_.read(ring);
      rung_ = false;
    });
  }

 private:
  Socket inside_, outside_;
  std::atomic<bool> rung_ = false;
};

}  // namespace rankwise
