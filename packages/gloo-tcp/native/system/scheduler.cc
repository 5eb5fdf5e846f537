#include "system/scheduler.h"

rankwise::Time rankwise::Clock::now() { return std::chrono::steady_clock::now(); }

namespace rankwise::scheduler {

Thread::Thread(std::function<void()> body) : thread_(std::move(body)) {}
void Thread::join() { thread_.join(); }
bool Thread::is_current() const { return thread_.get_id() == std::this_thread::get_id(); }

void yield() { std::this_thread::yield(); }
void sleep_for(Duration duration) { std::this_thread::sleep_for(duration); }

bool poll(std::vector<pollfd>& fds, Duration limit) {
  const auto ms = std::chrono::ceil<std::chrono::milliseconds>(std::max(limit, Duration::zero()));
  return ::poll(fds.data(), fds.size(), static_cast<int>(ms.count())) > 0;
}

bool wait_for(std::condition_variable& changed, std::unique_lock<std::mutex>& lock, Duration limit,
              const std::function<bool()>& is_done) {
  return changed.wait_for(lock, limit, is_done);
}

}  // namespace rankwise::scheduler
