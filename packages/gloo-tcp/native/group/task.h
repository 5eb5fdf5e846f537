// The coroutine type that algorithms are written in. A task starts at once, so to run several side
// by side, call them all and then await each.
#pragma once

#include <coroutine>
#include <cstring>
#include <utility>

#include "system/object_pool.h"

namespace rankwise {

class Context;

/// Where the frames of the context's tasks come from.
ObjectPool& frames_of(Context& context);
/// Fails the context's group with the exception in flight.
void abandon(Context& context) noexcept;

class [[nodiscard]] Task {
 public:
  struct promise_type {
    /// Every algorithm's first parameter is its context.
    promise_type(Context& context, const auto&...) : context(context) {}

    // A frame ends with the address of its pool, which `operator delete` is not given.
    static void* operator new(size_t size, Context& context, const auto&...) {
      ObjectPool* const pool = &frames_of(context);
      auto* const frame = static_cast<std::byte*>(pool->take(size + sizeof pool));
      std::memcpy(frame + size, &pool, sizeof pool);
      return frame;
    }
    static void operator delete(void* frame, size_t size) {
      ObjectPool* pool;
      std::memcpy(&pool, static_cast<std::byte*>(frame) + size, sizeof pool);
      pool->give(frame, size + sizeof pool);
    }

    Task get_return_object() { return Task(Handle::from_promise(*this)); }
    std::suspend_never initial_suspend() { return {}; }
    void return_void() { returned = true; }
    // Whoever awaits a task that threw is never resumed: the group's failure destroys them all.
    void unhandled_exception() { abandon(context); }

    auto final_suspend() noexcept {
      struct ResumeWaiter : std::suspend_always {
        std::coroutine_handle<> await_suspend(Handle self) noexcept {
          const promise_type& promise = self.promise();
          if (promise.returned && promise.waiter) return promise.waiter;
          return std::noop_coroutine();
        }
      };
      return ResumeWaiter{};
    }

    Context& context;
    std::coroutine_handle<> waiter;
    bool returned = false;
  };

  Task() = default;
  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Task& operator=(Task other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Task() {
    if (handle_) handle_.destroy();
  }

  /// An empty task counts as done.
  bool done() const { return !handle_ || handle_.promise().returned; }

  auto operator co_await() const {
    struct Awaiter {
      const Task& task;
      bool await_ready() const { return task.done(); }
      void await_suspend(std::coroutine_handle<> waiter) { task.handle_.promise().waiter = waiter; }
      void await_resume() const {}
    };
    return Awaiter{*this};
  }

 private:
  using Handle = std::coroutine_handle<promise_type>;

  explicit Task(Handle handle) : handle_(handle) {}

  Handle handle_;
};

}  // namespace rankwise
