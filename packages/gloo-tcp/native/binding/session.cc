#include "binding/session.h"

#include "binding/values.h"

namespace rankwise::binding {
namespace {

/// What `submit` gives instead of a ticket when the outcome is to be had from `lastOutcome`.
constexpr double kEndedWithOutcome = -1;

/// The failure, or else what each receive got: its sender, or an object's bytes.
Napi::Object outcome_of(Napi::Env env, Operation& operation) {
  Napi::Object outcome = Napi::Object::New(env);
  if (operation.failure) {
    outcome["failure"] = to_js(env, *operation.failure);
  } else {
    Napi::Array received = Napi::Array::New(env);
    for (const View& view : operation.call().views()) {
      if (view.access != View::kWritten) continue;
      received.Set(received.Length(), has(operation.envelope().method, kObjects)
                                          ? to_js(env, view.bytes())
                                          : Napi::Number::New(env, view.peer));
    }
    outcome["received"] = received;
  }
  operation.objects.clear();
  return outcome;
}

Napi::Value describe(Napi::Env env, const Event& event) {
  Napi::Object object = Napi::Object::New(env);
  object["kind"] = static_cast<int>(event.kind);
  object["group"] = Napi::BigInt::New(env, event.group);
  object["rank"] = event.rank;
  object["bytes"] = to_js(env, std::as_bytes(std::span(event.bytes)));
  if (event.failure) object["failure"] = to_js(env, *event.failure);
  return object;
}

/// Straight to the descriptor, since the event loop may be the very thing that is blocked.
void print_warning(const std::string& warning) {
  const std::string line = "rankwise: " + warning + "\n";
  [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, line.data(), line.size());
}

Config config_from(const Napi::Object& options) {
  Config config;
  config.rank = integer(options["rank"]);
  const auto members = options.Get("members").As<Napi::Array>();
  for (uint32_t i = 0; i < members.Length(); i++) {
    const auto member = members.Get(i).As<Napi::Object>();
    config.members.push_back(
        {{text(member["address"]), static_cast<uint16_t>(integer(member["port"]))},
         integer(member["host"]),
         member.Get("sharedMemory").ToBoolean(),
         text(member["whereabouts"])});
  }
  const auto key = options.Get("key").As<Napi::Uint8Array>();
  std::memcpy(config.key.data(), key.Data(), std::min(sizeof config.key, key.ByteLength()));
  config.shared_memory_folder = text(options["sharedMemoryFolder"]);
  config.cores_on_host = integer(options["coresOnHost"]);
  config.heartbeat_timeout =
      std::chrono::milliseconds(options.Get("heartbeatTimeoutMs").As<Napi::Number>().Int64Value());
  config.warn = print_warning;
  return config;
}

}  // namespace

Napi::Value Session::create(const Napi::CallbackInfo& info) {
  const auto session = std::make_shared<Session>(info.Env(), text(info[0]));
  Napi::Object object = Napi::Object::New(info.Env());
  object["port"] = session->listener_.port();
  // Closures and not methods of a wrapped object, because unwrapping would slow every call.
  const auto expose = [&](const char* name, auto method) {
    object[name] = Napi::Function::New(
        info.Env(), [session, method](Info call) { return (*session.*method)(call); }, name);
  };
  expose("launch", &Session::launch);
  expose("setLabel", &Session::set_label);
  expose("openGroup", &Session::open_group);
  expose("wait", &Session::wait);
  expose("progress", &Session::progress);
  expose("stepBack", &Session::step_back);
  expose("takeEvents", &Session::take_events);
  expose("lastOutcome", &Session::last_outcome);
  expose("skip", &Session::skip);
  expose("fail", &Session::fail);
  expose("parley", &Session::parley);
  expose("connections", &Session::connections);
  expose("counts", &Session::counts);
  expose("keepAlive", &Session::keep_alive);
  expose("announceExit", &Session::announce_exit);
  expose("stop", &Session::stop);
  // This one goes without the wrapper's conveniences, which cost as much as a small call's own
  // work.
  napi_value submit = nullptr;
  NAPI_THROW_IF_FAILED(info.Env(),
                       napi_create_function(info.Env(), "submit", NAPI_AUTO_LENGTH, on_submit,
                                            session.get(), &submit),
                       {});
  Napi::Object(info.Env(), submit)
      .AddFinalizer([](Napi::Env, auto* owner) { delete owner; }, new std::shared_ptr(session));
  object["submit"] = submit;
  return object;
}

Session::Session(Napi::Env env, const std::string& address) : env_(env), listener_(address) {}

Session::~Session() { shut_down(); }

void Session::launch(Info info) {
  Config config = config_from(info[0].As<Napi::Object>());
  record_ = share<const Call>(info[2]);
  call_clock_ = share<double>(info[3]);
  // One call in the queue is enough, however long JavaScript stays away from its event loop.
  const auto notified = std::make_shared<std::atomic<bool>>(false);
  notifier_ = Notifier::New(info.Env(), info[1].As<Napi::Function>(), "rankwise", 0, 1,
                            new std::shared_ptr(notified),
                            [](Napi::Env, void*, auto* context) { delete context; });
  notifier_.Unref(info.Env());
  try {
    engine_ = std::make_unique<Engine>(std::move(config), std::move(listener_),
                                       [notified, notifier = notifier_] {
                                         if (!notified->exchange(true)) notifier.NonBlockingCall();
                                       });
  } catch (...) {
    notifier_.Release();
    throw;
  }
  // Hooks run last to first, so the engine's thread ends before the notifier and the tensors do.
  napi_add_env_cleanup_hook(env_, on_teardown, this);
}

void Session::on_notified(Napi::Env env, Napi::Function callback,
                          std::shared_ptr<std::atomic<bool>>* notified, void*) {
  if (env == nullptr) return;
  (*notified)->store(false);
  // Not through the wrapper, which would throw while a worker is being terminated.
  napi_call_function(env, env.Undefined(), callback, 0, nullptr, nullptr);
}

void Session::on_teardown(void* session) { static_cast<Session*>(session)->shut_down(); }

void Session::shut_down() {
  listener_ = {};
  if (!engine_) return;
  engine_.reset();
  tickets_.clear();
  notifier_.Release();
  napi_remove_env_cleanup_hook(env_, on_teardown, this);
}

Engine& Session::engine() {
  if (!engine_) throw std::logic_error("the engine is not running");
  return *engine_;
}

void Session::set_label(Info info) {
  const auto number = static_cast<size_t>(integer(info[0]));
  labels_.resize(std::max(labels_.size(), number + 1));
  labels_[number] = std::make_shared<const Label>(text(info[1]));
}

void Session::open_group(Info info) { engine().open_group(group_id(info[0]), ranks_from(info[1])); }

napi_value Session::on_submit(napi_env env, napi_callback_info info) {
  Arrays arrays;
  size_t count = arrays.size();
  void* session = nullptr;
  napi_get_cb_info(env, info, &count, arrays.data(), nullptr, &session);
  try {
    return static_cast<Session*>(session)->submit(arrays);
  } catch (const std::exception& error) {
    napi_throw_error(env, nullptr, error.what());
    return nullptr;
  }
}

napi_value Session::submit(const Arrays& arrays) {
  *call_clock_ = platform::coarse_milliseconds();
  if (!spare_) spare_ = std::make_unique<Request>();
  Request& request = *spare_;
  request.load(env_, *record_, arrays);
  if (const auto& label = labels_[record_->label]; request.shared_label != label)
    request.shared_label = label;
  if (engine().start(request))
    return request.has_outcome() ? Napi::Number::New(env_, kEndedWithOutcome) : napi_value{};
  const uint32_t ticket = tickets_.add(std::move(spare_));
  request.hold_memory(env_, *record_, arrays);
  return Napi::Number::New(env_, ticket);
}

Napi::Value Session::last_outcome(Info info) { return outcome_of(info.Env(), *spare_); }

Napi::Value Session::wait(Info info) {
  return Napi::Boolean::New(info.Env(), engine().wait(tickets_[integer(info[0])]));
}

Napi::Value Session::progress(Info info) {
  return Napi::Boolean::New(info.Env(), engine_ && engine_->progress());
}

Napi::Value Session::take_events(Info info) {
  const Napi::Env env = info.Env();
  Napi::Array events = Napi::Array::New(env);
  if (!engine_) return events;
  for (uint32_t index = 0; const Event& event : engine_->take_events()) {
    const Napi::HandleScope scope(env);
    events.Set(index++, event.operation ? retire(env, static_cast<Request&>(*event.operation))
                                        : describe(env, event));
  }
  return events;
}

/// Gives just its ticket if it has simply succeeded, which is far cheaper than an object.
Napi::Value Session::retire(Napi::Env env, Request& request) {
  Napi::Value event = Napi::Number::New(env, request.ticket);
  if (request.has_outcome()) {
    Napi::Object outcome = outcome_of(env, request);
    outcome["kind"] = static_cast<int>(Event::Kind::kEnded);
    outcome["ticket"] = event;
    event = outcome;
  }
  request.release_memory();
  std::unique_ptr<Request> ended = tickets_.take(request.ticket);
  if (!spare_) spare_ = std::move(ended);
  return event;
}

void Session::skip(Info info) {
  engine().skip(group_id(info[0]), static_cast<uint64_t>(info[1].As<Napi::Number>().Int64Value()),
                text(info[2]));
}

void Session::fail(Info info) {
  const auto failure = info[1].As<Napi::Object>();
  engine().fail(group_id(info[0]), {static_cast<FailureCode>(integer(failure["code"])),
                                    ranks_from(failure["ranks"]), text(failure["message"])});
}

void Session::parley(Info info) {
  const auto bytes = info[2].As<Napi::Uint8Array>();
  engine().parley(group_id(info[0]), integer(info[1]),
                  {bytes.Data(), bytes.Data() + bytes.ByteLength()});
}

Napi::Value Session::connections(Info info) {
  Napi::Array list = Napi::Array::New(info.Env());
  for (const auto& [rank, medium, messages_sent] : engine().connections()) {
    Napi::Object object = Napi::Object::New(info.Env());
    object["rank"] = rank;
    object["transport"] = medium == Medium::kTcp ? "TCP" : "shared memory";
    object["messagesSent"] = static_cast<double>(messages_sent);
    list.Set(list.Length(), object);
  }
  return list;
}

Napi::Value Session::counts(Info info) {
  const CallCounts counts = engine().counts(group_id(info[0]));
  Napi::Object object = Napi::Object::New(info.Env());
  object["calls"] = static_cast<double>(counts.all);
  object["labelledCalls"] = static_cast<double>(counts.labelled);
  object["asyncCalls"] = static_cast<double>(counts.async);
  object["callsFinishedInBackground"] = static_cast<double>(counts.by_background_thread);
  return object;
}

void Session::keep_alive(Info info) {
  if (!engine_) return;
  info[0].ToBoolean() ? notifier_.Ref(info.Env()) : notifier_.Unref(info.Env());
}

}  // namespace rankwise::binding
