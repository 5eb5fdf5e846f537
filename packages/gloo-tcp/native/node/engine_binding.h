// One engine as JavaScript sees it. src/native.ts declares the same functions.
#pragma once

#include <napi.h>

#include <array>
#include <atomic>
#include <memory>

#include "node/tickets.h"
#include "node/values.h"

namespace rankwise::node {

/// The arrays of the shared record's views. If its `record_size` is 0: a list of arrays, and a
/// longer record.
using Arrays = std::array<napi_value, 2>;

class EngineBinding {
 public:
  /// Listens on the address given, and returns the object of the binding's functions.
  static Napi::Value create(const Napi::CallbackInfo& info);

  EngineBinding(Napi::Env env, const std::string& address);
  ~EngineBinding();

 private:
  using Info = const Napi::CallbackInfo&;
  /// True while a call is in the queue. One is enough, however long JavaScript stays away.
  using IsQueued = std::shared_ptr<std::atomic<bool>>;
  static void on_notified(Napi::Env env, Napi::Function callback, IsQueued* is_queued, void*);
  using Notifier = Napi::TypedThreadSafeFunction<IsQueued, void, on_notified>;

  void start(Info info);
  void set_label(Info info);
  void open_group(Info info);
  void attach(Info info);
  Napi::Value wait(Info info);
  void cancel(Info info);
  Napi::Value progress(Info info);
  Napi::Value take_events(Info info);
  Napi::Value last_outcome(Info info);
  void fail(Info info);
  void send_recovery(Info info);
  Napi::Value statistics(Info info);
  void keep_alive(Info info);
  void announce_exit(Info) { checked(rankwise_announce_exit(engine_)); }
  void stop(Info) { shut_down(); }

  /// The memory of an ArrayBuffer that JavaScript never gives away.
  template <class T>
  T* share(const Napi::Value& value) {
    auto buffer = value.As<Napi::ArrayBuffer>();
    shared_.push_back(Napi::Persistent(buffer));
    return static_cast<T*>(buffer.Data());
  }
  static napi_value on_submit(napi_env env, napi_callback_info info);
  napi_value submit(const Arrays& arrays);
  Napi::Value take_ended(Napi::Env env, rankwise_request* request);
  void shut_down();
  static void on_teardown(void* binding);

  napi_env env_;
  rankwise_engine* engine_ = nullptr;
  uint16_t port_ = 0;
  std::vector<Napi::Reference<Napi::ArrayBuffer>> shared_;
  rankwise_call* record_ = nullptr;
  double* call_clock_ = nullptr;
  IsQueued is_queued_;  ///< Null unless the engine has started.
  Notifier notifier_;
  rankwise_request* last_ended_ = nullptr;
  Tickets tickets_;
};

}  // namespace rankwise::node
