#include "node/engine_binding.h"

#include <time.h>

#include <cstring>
#include <list>
#include <span>

namespace rankwise::node {
namespace {

/// What `submit` gives instead of a ticket when the outcome is to be had from `lastOutcome`.
constexpr double kEndedWithOutcome = -1;

constexpr size_t kWidths[] = {
#define RANKWISE_DTYPE(constant, enumerator, name, width) width,
#include "ops.def"
};

/// A monotonic clock that may lag by a few milliseconds, and is the cheapest to read.
double coarse_milliseconds() {
#ifdef CLOCK_MONOTONIC_COARSE
  constexpr clockid_t kClock = CLOCK_MONOTONIC_COARSE;
#else
  constexpr clockid_t kClock = CLOCK_MONOTONIC;
#endif
  timespec time{};
  ::clock_gettime(kClock, &time);
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) * 1e-6;
}

/// The failure, or else what each receive got, in the order of `Outcome.received` in native.ts.
Napi::Object outcome_of(Napi::Env env, const rankwise_request& request) {
  Napi::Object outcome = Napi::Object::New(env);
  if (request.failure) {
    outcome["failure"] = to_js(env, *request.failure);
    return outcome;
  }
  Napi::Array received = Napi::Array::New(env);
  const auto* const views = reinterpret_cast<const rankwise_view*>(request.call + 1);
  uint32_t next = 0;
  for (const rankwise_view& view : std::span(views, request.call->view_count)) {
    if (!(view.access & RANKWISE_WRITTEN)) continue;
    received.Set(next++, view.peer);
    if (view.access & RANKWISE_ALLOCATED) {
      received.Set(next++, view.tag);
      received.Set(next++, to_js(env, view.data, view.count * kWidths[view.dtype]));
    } else if (request.call->method == RANKWISE_PROBE) {
      for (const uint64_t number : {uint64_t{view.tag}, uint64_t{view.dtype}, view.count})
        received.Set(next++, static_cast<double>(number));
    }
  }
  outcome["received"] = received;
  return outcome;
}

Napi::Value describe(Napi::Env env, const rankwise_event& event) {
  Napi::Object object = Napi::Object::New(env);
  object["kind"] = event.kind;
  object["group"] = Napi::BigInt::New(env, event.group);
  object["rank"] = event.rank;
  object["bytes"] = to_js(env, event.bytes, event.byte_count);
  if (event.failure) object["failure"] = to_js(env, *event.failure);
  return object;
}

}  // namespace

Napi::Value EngineBinding::create(const Napi::CallbackInfo& info) {
  const auto binding = std::make_shared<EngineBinding>(info.Env(), text(info[0]));
  Napi::Object object = Napi::Object::New(info.Env());
  object["port"] = binding->port_;
  // Closures and not methods of a wrapped object, because unwrapping would slow every call.
  const auto expose = [&](const char* name, auto method) {
    object[name] = Napi::Function::New(
        info.Env(), [binding, method](Info call) { return (*binding.*method)(call); }, name);
  };
  expose("start", &EngineBinding::start);
  expose("setLabel", &EngineBinding::set_label);
  expose("openGroup", &EngineBinding::open_group);
  expose("attach", &EngineBinding::attach);
  expose("wait", &EngineBinding::wait);
  expose("cancel", &EngineBinding::cancel);
  expose("progress", &EngineBinding::progress);
  expose("takeEvents", &EngineBinding::take_events);
  expose("lastOutcome", &EngineBinding::last_outcome);
  expose("fail", &EngineBinding::fail);
  expose("sendRecovery", &EngineBinding::send_recovery);
  expose("statistics", &EngineBinding::statistics);
  expose("keepAlive", &EngineBinding::keep_alive);
  expose("announceExit", &EngineBinding::announce_exit);
  expose("stop", &EngineBinding::stop);
  // This one goes without the wrapper's conveniences, which cost as much as a small call's own
  // work.
  napi_value submit = nullptr;
  NAPI_THROW_IF_FAILED(info.Env(),
                       napi_create_function(info.Env(), "submit", NAPI_AUTO_LENGTH, on_submit,
                                            binding.get(), &submit),
                       {});
  Napi::Object(info.Env(), submit)
      .AddFinalizer([](Napi::Env, auto* owner) { delete owner; }, new std::shared_ptr(binding));
  object["submit"] = submit;
  return object;
}

EngineBinding::EngineBinding(Napi::Env env, const std::string& address) : env_(env) {
  checked(rankwise_listen(address.c_str(), &engine_, &port_));
}

EngineBinding::~EngineBinding() { shut_down(); }

void EngineBinding::start(Info info) {
  const auto options = info[0].As<Napi::Object>();
  std::list<std::string> strings;
  const auto keep = [&](const Napi::Value& value) {
    return strings.emplace_back(text(value)).c_str();
  };
  std::vector<rankwise_peer> peers;
  for (const auto list = options.Get("peers").As<Napi::Array>(); peers.size() < list.Length();) {
    const auto peer = list.Get(peers.size()).As<Napi::Object>();
    peers.push_back({keep(peer["address"]), keep(peer["location"]), integer(peer["host"]),
                     static_cast<uint16_t>(integer(peer["port"])),
                     peer.Get("sharedMemory").ToBoolean()});
  }
  auto config = blank<rankwise_config>();
  config.rank = integer(options["rank"]);
  config.world_size = static_cast<int32_t>(peers.size());
  config.peers = peers.data();
  config.cores_on_host = integer(options["coresOnHost"]);
  config.shared_memory_folder = keep(options["sharedMemoryFolder"]);
  config.heartbeat_timeout_ms = options.Get("heartbeatTimeoutMs").As<Napi::Number>();
  config.ucx = options.Get("ucx").ToBoolean();
  config.max_object_bytes = options.Get("maxObjectBytes").As<Napi::Number>().Int64Value();
  const auto key = options.Get("key").As<Napi::Uint8Array>();
  std::memcpy(config.key, key.Data(), std::min(sizeof config.key, key.ByteLength()));
  config.context = this;
  config.notify = [](void* context) {
    const auto& self = *static_cast<EngineBinding*>(context);
    if (!self.is_queued_->exchange(true)) self.notifier_.NonBlockingCall();
  };

  record_ = share<rankwise_call>(info[2]);
  call_clock_ = share<double>(info[3]);
  is_queued_ = std::make_shared<std::atomic<bool>>(false);
  notifier_ = Notifier::New(info.Env(), info[1].As<Napi::Function>(), "rankwise", 0, 1,
                            new IsQueued(is_queued_),
                            [](Napi::Env, void*, IsQueued* context) { delete context; });
  notifier_.Unref(info.Env());
  // Hooks run last to first, so the engine's thread ends before the notifier and the tensors do.
  napi_add_env_cleanup_hook(env_, on_teardown, this);
  checked(rankwise_start(engine_, &config));
}

void EngineBinding::on_notified(Napi::Env env, Napi::Function callback, IsQueued* is_queued,
                                void*) {
  if (env == nullptr) return;
  (*is_queued)->store(false);
  // Not through the wrapper, which would throw while a worker is being terminated.
  napi_call_function(env, env.Undefined(), callback, 0, nullptr, nullptr);
}

void EngineBinding::on_teardown(void* binding) {
  static_cast<EngineBinding*>(binding)->shut_down();
}

void EngineBinding::shut_down() {
  rankwise_destroy(std::exchange(engine_, nullptr));
  tickets_.clear();
  if (!std::exchange(is_queued_, nullptr)) return;
  notifier_.Release();
  napi_remove_env_cleanup_hook(env_, on_teardown, this);
}

void EngineBinding::set_label(Info info) {
  const std::string label = text(info[1]);
  checked(rankwise_set_label(engine_, integer(info[0]), label.data(), label.size()));
}

void EngineBinding::open_group(Info info) {
  const std::vector<int32_t> members = ranks_from(info[1]);
  checked(rankwise_open(engine_, id_from(info[0]), members.data(), members.size()));
}

void EngineBinding::attach(Info info) {
  const auto plane = info[1].As<Napi::External<rankwise_data_plane>>();
  checked(rankwise_attach(engine_, id_from(info[0]), plane.Data()));
}

napi_value EngineBinding::on_submit(napi_env env, napi_callback_info info) {
  Arrays arrays;
  size_t count = arrays.size();
  void* binding = nullptr;
  napi_get_cb_info(env, info, &count, arrays.data(), nullptr, &binding);
  try {
    return static_cast<EngineBinding*>(binding)->submit(arrays);
  } catch (const std::exception& error) {
    napi_throw_error(env, nullptr, error.what());
    return nullptr;
  }
}

napi_value EngineBinding::submit(const Arrays& arrays) {
  if (!is_queued_) throw std::logic_error("the engine is not running");
  *call_clock_ = coarse_milliseconds();
  const bool is_long = record_->record_size == 0;
  auto& call = is_long ? *reinterpret_cast<rankwise_call*>(Napi::Uint8Array(env_, arrays[1]).Data())
                       : *record_;
  const auto array_of = [&](uint32_t index) -> napi_value {
    return is_long ? Napi::Array(env_, arrays[0]).Get(index) : arrays[index];
  };
  // JavaScript gives a view's `data` as its offset in its array, in elements.
  const uint32_t host_views = call.on_device ? 0 : call.view_count;
  for (uint32_t index = 0; index < host_views; index++) {
    rankwise_view& view = reinterpret_cast<rankwise_view*>(&call + 1)[index];
    if (view.count == 0) continue;
    void* start = nullptr;
    napi_get_typedarray_info(env_, array_of(index), nullptr, nullptr, &start, nullptr, nullptr);
    if (!start) throw std::invalid_argument("a tensor's memory is gone");
    const auto offset = reinterpret_cast<uintptr_t>(view.data);
    view.data = static_cast<char*>(start) + offset * kWidths[view.dtype];
  }
  call.user = tickets_.next();
  const rankwise_status status = checked(rankwise_submit(engine_, &call, &last_ended_));
  if (status == RANKWISE_OK) return nullptr;
  if (status == RANKWISE_ENDED) return Napi::Number::New(env_, kEndedWithOutcome);
  PendingRequest& pending = tickets_.add(std::exchange(last_ended_, nullptr));
  for (uint32_t index = 0; index < host_views; index++)
    pending.hold(hold_memory(env_, array_of(index)));
  return Napi::Number::New(env_, static_cast<double>(call.user));
}

Napi::Value EngineBinding::last_outcome(Info info) {
  const Napi::Object outcome = outcome_of(info.Env(), *last_ended_);
  checked(rankwise_release(engine_, std::exchange(last_ended_, nullptr)));
  return outcome;
}

Napi::Value EngineBinding::wait(Info info) {
  const rankwise_status status = checked(rankwise_wait(engine_, tickets_[integer(info[0])]));
  return Napi::Boolean::New(info.Env(), status == RANKWISE_ENDED);
}

void EngineBinding::cancel(Info info) {
  checked(rankwise_cancel(engine_, tickets_[integer(info[0])]));
}

Napi::Value EngineBinding::progress(Info info) {
  const bool goes_on =
      engine_ && checked(rankwise_progress(engine_, info[0].ToBoolean())) == RANKWISE_PENDING;
  return Napi::Boolean::New(info.Env(), goes_on);
}

Napi::Value EngineBinding::take_events(Info info) {
  const Napi::Env env = info.Env();
  Napi::Array events = Napi::Array::New(env);
  auto event = blank<rankwise_event>();
  for (uint32_t index = 0; engine_ && checked(rankwise_poll(engine_, &event)) == RANKWISE_OK;) {
    const Napi::HandleScope scope(env);
    events.Set(index++, event.request ? take_ended(env, event.request) : describe(env, event));
  }
  return events;
}

/// Gives just its ticket if it has simply succeeded, which is far cheaper than an object.
Napi::Value EngineBinding::take_ended(Napi::Env env, rankwise_request* request) {
  const auto ticket = static_cast<uint32_t>(request->call->user);
  Napi::Value event = Napi::Number::New(env, ticket);
  if (request->failure || request->has_received) {
    Napi::Object outcome = outcome_of(env, *request);
    outcome["kind"] = static_cast<int>(RANKWISE_EVENT_ENDED);
    outcome["ticket"] = event;
    event = outcome;
  }
  tickets_.remove(ticket);
  checked(rankwise_release(engine_, request));
  return event;
}

void EngineBinding::fail(Info info) {
  const auto given = info[1].As<Napi::Object>();
  const std::string message = text(given["message"]);
  const std::vector<int32_t> ranks = ranks_from(given["ranks"]);
  const rankwise_failure failure{
      sizeof failure,       static_cast<uint32_t>(integer(given["code"])),
      id_from(given["id"]), message.c_str(),
      ranks.data(),         static_cast<uint32_t>(ranks.size())};
  checked(rankwise_fail(engine_, id_from(info[0]), &failure));
}

void EngineBinding::send_recovery(Info info) {
  const auto bytes = info[2].As<Napi::Uint8Array>();
  checked(rankwise_send_recovery(engine_, id_from(info[0]), integer(info[1]), bytes.Data(),
                                 bytes.ByteLength()));
}

Napi::Value EngineBinding::statistics(Info info) {
  auto counts = blank<rankwise_statistics>();
  checked(rankwise_get_statistics(engine_, id_from(info[0]), &counts));
  Napi::Object object = Napi::Object::New(info.Env());
  object["sharedMemoryPeers"] = counts.shared_memory_peers;
  object["tcpPeers"] = counts.tcp_peers;
  object["ucxPeers"] = counts.ucx_peers;
  object["messagesSent"] = counts.messages_sent;
  object["offersSent"] = counts.offers_sent;
  object["offersPulled"] = counts.offers_pulled;
  object["offersStreamed"] = counts.offers_streamed;
  object["calls"] = counts.calls;
  object["labelledCalls"] = counts.labelled_calls;
  object["asyncCalls"] = counts.async_calls;
  object["callsFinishedInBackground"] = counts.calls_finished_in_background;
  return object;
}

void EngineBinding::keep_alive(Info info) {
  if (!engine_) return;
  info[0].ToBoolean() ? notifier_.Ref(info.Env()) : notifier_.Unref(info.Env());
}

}  // namespace rankwise::node
