#include "system/warnings.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <string_view>
#include <thread>

#include "engine/tuning.h"

namespace rankwise {
namespace {

// Node.js makes stderr non-blocking if it is a pipe.
void write_to_stderr(std::string_view text) {
  for (pollfd writable{STDERR_FILENO, POLLOUT, 0}; !text.empty();) {
    ::poll(&writable, 1, -1);
    const ssize_t written = ::write(STDERR_FILENO, text.data(), text.size());
    if (written >= 0) text.remove_prefix(written);
    if (written < 0 && errno != EAGAIN && errno != EINTR) return;
  }
}

class WarningQueue {
 public:
  /// Never destroyed, since its thread may still be blocked when the process ends.
  static WarningQueue& instance() {
    static WarningQueue* const queue = new WarningQueue;
    return *queue;
  }

  void push(std::string line) {
    const std::lock_guard lock(mutex_);
    if (lines_.size() >= tuning::kMaxQueuedWarnings) return;
    if (lines_.empty()) std::thread([this] { write_all(); }).detach();
    lines_.push_back(std::move(line));
  }

 private:
  WarningQueue() {
    std::atexit([] { instance().wait_briefly(); });
  }

  void write_all() {
    for (std::unique_lock lock(mutex_); !lines_.empty(); lines_.pop_front()) {
      const std::string& line = lines_.front();
      lock.unlock();
      write_to_stderr(line);
      lock.lock();
    }
    emptied_.notify_all();
  }

  void wait_briefly() {
    std::unique_lock lock(mutex_);
    emptied_.wait_for(lock, tuning::kReplyTime, [this] { return lines_.empty(); });
  }

  std::mutex mutex_;
  std::condition_variable emptied_;
  std::deque<std::string> lines_;  ///< A thread runs for as long as there are any.
};

}  // namespace

void print_warning(const std::string& warning) {
  WarningQueue::instance().push("rankwise: " + warning + "\n");
}

}  // namespace rankwise
