// One engine as JavaScript sees it. src/native.ts declares the same functions.
#pragma once

#include <napi.h>

#include <atomic>
#include <memory>
#include <unordered_map>

#include "binding/call_reader.h"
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
  void set_record(Info info);
  void open_group(Info info);
  Napi::Value wait(Info info);
  Napi::Value take_events(Info info);
  Napi::Value last_outcome(Info info);
  void skip(Info info);
  void fail(Info info);
  void parley(Info info);
  Napi::Value connections(Info info);
  void keep_alive(Info info);
  void step_back(Info) {
    if (engine_) engine_->step_back();
  }
  void announce_exit(Info) { engine().announce_exit(); }
  void stop(Info) { shut_down(); }

  Engine& engine();
  template <bool kBlocking>
  static napi_value on_submit(napi_env env, napi_callback_info info);
  napi_value submit(const CallReader::Arguments& arguments, bool blocking);
  void shut_down();
  static void on_teardown(void* session);

  napi_env env_;
  Listener listener_;
  Napi::Reference<Napi::Float64Array> record_array_;
  std::span<const double> record_;
  Notifier notifier_;
  /// Reused by every call that ends at once, so that such a call allocates next to nothing.
  std::unique_ptr<Operation> spare_;
  std::unordered_map<const Operation*, std::pair<double, std::unique_ptr<Operation>>> background_;
  std::unordered_map<double, Operation*> by_ticket_;
  double tickets_ = 0;
  std::unique_ptr<Engine> engine_;
};

}  // namespace rankwise::binding
