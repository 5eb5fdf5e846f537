// What the engine has to tell its callers, queued until one of them polls.
#pragma once

#include <mutex>

#include "group/operation.h"
#include "system/scheduler.h"

namespace rankwise {

class Events {
 public:
  /// `notify` is called on any thread.
  explicit Events(std::function<void()> notify) : notify_(std::move(notify)) {}

  void push(Event event) {
    {
      const std::lock_guard lock(mutex_);
      const auto queued = queue_.insert(queue_.end(), std::move(event));
      if (Operation* const operation = queued->operation) {
        queued->user = operation->call().user;
        queued->group = operation->call().group;
        operation->ended = true;
        operation->event = queued;
      }
    }
    changed_.notify_all();
    notify_();
  }

  bool empty() {
    const std::lock_guard lock(mutex_);
    return queue_.empty();
  }

  bool pop(Event& event) {
    const std::lock_guard lock(mutex_);
    if (queue_.empty()) return false;
    event = std::move(queue_.front());
    queue_.pop_front();
    if (event.operation) event.operation->event.reset();
    return true;
  }

  /// Takes the operation's event out of the queue. False if it has not ended.
  bool withdraw(Operation& operation) {
    const std::lock_guard lock(mutex_);
    if (operation.event) queue_.erase(*std::exchange(operation.event, {}));
    return operation.ended;
  }

  bool wait_for_end(const Operation& operation, Duration limit) {
    std::unique_lock lock(mutex_);
    return scheduler::wait_for(changed_, lock, limit, [&] { return operation.ended; });
  }

  bool wait_for_any(Duration limit) {
    std::unique_lock lock(mutex_);
    return scheduler::wait_for(changed_, lock, limit, [&] { return !queue_.empty(); });
  }

 private:
  std::function<void()> notify_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Event> queue_;
};

}  // namespace rankwise
