// What the engine has to tell its owner, queued until the owner's thread takes it.
#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>

#include "engine/group/operation.h"

namespace rankwise {

struct Event {
  /// Repeated in src/native.ts.
  enum class Kind : uint8_t {
    kEnded,        ///< `operation`, which had gone to the background.
    kGroupFailed,  ///< `group`, with `failure`.
    kParley,       ///< `bytes` from `rank`, about `group`.
    kLeftGroup,    ///< `rank` has closed `group`.
    kDead,         ///< `rank` is gone, and its host has said so.
    kSilent,       ///< `rank` can no longer be heard.
  };

  Kind kind;
  Operation* operation = nullptr;
  GroupId group = 0;
  int rank = 0;
  std::shared_ptr<const Failure> failure{};
  std::string bytes{};
};

class Events {
 public:
  /// `notify` is called on any thread.
  explicit Events(std::function<void()> notify) : notify_(std::move(notify)) {}

  void push(Event event) {
    {
      const std::lock_guard lock(mutex_);
      if (event.operation) event.operation->ended = true;
      queue_.push_back(std::move(event));
    }
    changed_.notify_all();
    notify_();
  }

  bool empty() {
    const std::lock_guard lock(mutex_);
    return queue_.empty();
  }

  std::vector<Event> take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(queue_, {});
  }

  bool wait_for_end(const Operation& operation, Duration limit) {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, limit, [&] { return operation.ended; });
  }

 private:
  std::function<void()> notify_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Event> queue_;
};

}  // namespace rankwise
