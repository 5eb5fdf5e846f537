// Stands in for native/system/scheduler.cc.
#include "system/scheduler.h"

#include <algorithm>

#include "simulated_network.h"

rankwise::Time rankwise::Clock::now() { return simulation::simulator().read_clock(); }

namespace rankwise::scheduler {

using simulation::simulator;

Thread::Thread(std::function<void()> body) {
  simulator().spawn(simulator().process(), std::move(body), this);
}

void Thread::join() {
  const auto& fibers = simulator().process().fibers;
  simulator().wait([&] {
    return std::ranges::none_of(fibers, [this](const auto& fiber) { return fiber->owner == this; });
  });
}

bool Thread::is_current() const { return simulator().thread() == this; }

void yield() { sleep_for(std::chrono::microseconds(100)); }

void sleep_for(Duration duration) {
  simulator().wait([] { return false; }, simulator().now() + duration);
}

bool poll(std::vector<pollfd>& fds, Duration limit) {
  const auto is_any_ready = [&] {
    for (pollfd& fd : fds) fd.revents = fd.events & simulation::network().readiness(fd.fd);
    return std::ranges::any_of(fds, &pollfd::revents);
  };
  // A thread that never had to sleep would keep every other from its turn.
  if (limit <= Duration::zero() || is_any_ready()) sleep_for(Duration(1));
  return simulator().wait(is_any_ready,
                          simulator().now() + std::chrono::ceil<std::chrono::milliseconds>(limit));
}

bool wait_for(std::condition_variable&, std::unique_lock<std::mutex>& lock, Duration limit,
              const std::function<bool()>& is_done) {
  lock.unlock();
  simulator().wait(is_done, simulator().now() + limit);
  lock.lock();
  return is_done();
}

}  // namespace rankwise::scheduler
