// One engine as JavaScript sees it. src/native.ts declares the same functions.
#pragma once

#include <napi.h>

#include <atomic>
#include <memory>

#include "binding/tickets.h"
#include "engine/engine.h"

namespace rankwise::binding {

class Session {
 public:
  /// Listens on the address given, and returns the object of the session's functions.
  static Napi::Value create(const Napi::CallbackInfo& info);

  Session(Napi::Env env, const std::string& address);
  ~Session();

 private:
  using Info = const Napi::CallbackInfo&;
  static void on_notified(Napi::Env env, Napi::Function callback,
                          std::shared_ptr<std::atomic<bool>>* notified, void*);
  using Notifier =
      Napi::TypedThreadSafeFunction<std::shared_ptr<std::atomic<bool>>, void, on_notified>;

  void launch(Info info);
  void set_label(Info info);
  void open_group(Info info);
  Napi::Value wait(Info info);
  Napi::Value progress(Info info);
  Napi::Value take_events(Info info);
  Napi::Value last_outcome(Info info);
  void skip(Info info);
  void fail(Info info);
  void parley(Info info);
  Napi::Value connections(Info info);
  Napi::Value counts(Info info);
  void keep_alive(Info info);
  void step_back(Info) {
    if (engine_) engine_->step_back();
  }
  void announce_exit(Info) { engine().announce_exit(); }
  void stop(Info) { shut_down(); }

  Engine& engine();
  /// The memory of an ArrayBuffer that JavaScript never gives away.
  template <class T>
  T* share(const Napi::Value& value) {
    auto buffer = value.As<Napi::ArrayBuffer>();
    shared_.push_back(Napi::Persistent(buffer));
    return static_cast<T*>(buffer.Data());
  }
  static napi_value on_submit(napi_env env, napi_callback_info info);
  napi_value submit(const Arrays& arrays);
  Napi::Value retire(Napi::Env env, Request& request);
  void shut_down();
  static void on_teardown(void* session);

  napi_env env_;
  Listener listener_;
  std::vector<Napi::Reference<Napi::ArrayBuffer>> shared_;
  const Call* record_ = nullptr;
  double* call_clock_ = nullptr;
  /// By the number that a record gives. 0 is for no label.
  std::vector<std::shared_ptr<const Label>> labels_{1};
  Notifier notifier_;
  /// Reused by every call that ends at once, so that such a call allocates nothing.
  std::unique_ptr<Request> spare_;
  Tickets tickets_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace rankwise::binding
