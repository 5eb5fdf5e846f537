// Every way in which the engine starts a thread or blocks one. test/simulation links its own
// scheduler.cc and socket.cc, and so replaces the clock, the threads and the network.
#pragma once

#include <poll.h>

#include <condition_variable>
#include <functional>
#include <thread>
#include <vector>

#include "system/clock.h"

namespace rankwise::scheduler {

class Thread {
 public:
  explicit Thread(std::function<void()> body);
  void join();
  bool is_current() const;

 private:
  std::thread thread_;
};

void yield();
void sleep_for(Duration duration);
/// Whether a descriptor is ready.
bool poll(std::vector<pollfd>& fds, Duration limit);
bool wait_for(std::condition_variable& changed, std::unique_lock<std::mutex>& lock, Duration limit,
              const std::function<bool()>& is_done);

}  // namespace rankwise::scheduler
