#include "binding/session.h"

namespace rankwise::binding {
namespace {

/// What `start` and `run` give instead of a ticket when the outcome is to be had from
/// `lastOutcome`.
constexpr double kEndedWithOutcome = -1;

GroupId group_id(const Napi::Value& value) {
  bool lossless;
  return value.As<Napi::BigInt>().Uint64Value(&lossless);
}

int integer(const Napi::Value& value) { return value.As<Napi::Number>().Int32Value(); }
std::string text(const Napi::Value& value) { return value.As<Napi::String>().Utf8Value(); }

std::vector<int> ranks_from(const Napi::Value& value) {
  const auto array = value.As<Napi::Array>();
  std::vector<int> ranks;
  for (uint32_t i = 0; i < array.Length(); i++) ranks.push_back(integer(array[i]));
  return ranks;
}

Napi::Array to_js(Napi::Env env, const std::vector<int>& ranks) {
  Napi::Array array = Napi::Array::New(env);
  for (const int rank : ranks) array.Set(array.Length(), rank);
  return array;
}

Napi::Object to_js(Napi::Env env, const Failure& failure) {
  Napi::Object object = Napi::Object::New(env);
  object["code"] = static_cast<int>(failure.code);
  object["ranks"] = to_js(env, failure.ranks);
  object["message"] = failure.message;
  return object;
}

Napi::Value to_js(Napi::Env env, ConstBytes bytes) {
  return Napi::Buffer<std::byte>::Copy(env, bytes.data(), bytes.size());
}

/// The failure, or else what each receive got: its sender, or an object's bytes.
Napi::Object outcome_of(Napi::Env env, Operation& operation) {
  Napi::Object outcome = Napi::Object::New(env);
  Napi::Array received = Napi::Array::New(env);
  for (Parcel& parcel : operation.call.parcels) {
    if (parcel.sending) continue;
    const std::vector<std::byte> object = std::exchange(parcel.object, {});
    received.Set(received.Length(), carries_objects(operation.call.method)
                                        ? to_js(env, object)
                                        : Napi::Number::New(env, parcel.peer));
  }
  outcome["received"] = received;
  if (operation.failure) outcome["failure"] = to_js(env, *operation.failure);
  return outcome;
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
  expose("setRecord", &Session::set_record);
  expose("openGroup", &Session::open_group);
  expose("wait", &Session::wait);
  expose("stepBack", &Session::step_back);
  expose("takeEvents", &Session::take_events);
  expose("lastOutcome", &Session::last_outcome);
  expose("skip", &Session::skip);
  expose("fail", &Session::fail);
  expose("parley", &Session::parley);
  expose("connections", &Session::connections);
  expose("keepAlive", &Session::keep_alive);
  expose("announceExit", &Session::announce_exit);
  expose("stop", &Session::stop);
  // These two go without the wrapper's conveniences, which cost as much as a small call's own work.
  for (const auto& [name, callback] :
       {std::pair{"start", &on_submit<false>}, std::pair{"run", &on_submit<true>}}) {
    napi_value function = nullptr;
    NAPI_THROW_IF_FAILED(info.Env(),
                         napi_create_function(info.Env(), name, NAPI_AUTO_LENGTH, callback,
                                              session.get(), &function),
                         {});
    Napi::Object(info.Env(), function)
        .AddFinalizer([](Napi::Env, auto* owner) { delete owner; }, new std::shared_ptr(session));
    object[name] = function;
  }
  return object;
}

Session::Session(Napi::Env env, const std::string& address) : env_(env), listener_(address) {}

Session::~Session() { shut_down(); }

void Session::launch(Info info) {
  Config config = config_from(info[0].As<Napi::Object>());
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
  notifier_.Release();
  napi_remove_env_cleanup_hook(env_, on_teardown, this);
}

Engine& Session::engine() {
  if (!engine_) throw std::logic_error("the engine is not running");
  return *engine_;
}

void Session::set_record(Info info) {
  const auto array = info[0].As<Napi::Float64Array>();
  record_array_ = Napi::Persistent(array);
  record_ = {array.Data(), array.ElementLength()};
}

void Session::open_group(Info info) { engine().open_group(group_id(info[0]), ranks_from(info[1])); }

template <bool kBlocking>
napi_value Session::on_submit(napi_env env, napi_callback_info info) {
  CallReader::Arguments arguments;
  size_t count = arguments.size();
  void* session = nullptr;
  napi_get_cb_info(env, info, &count, arguments.data(), nullptr, &session);
  try {
    return static_cast<Session*>(session)->submit(arguments, kBlocking);
  } catch (const std::exception& error) {
    napi_throw_error(env, nullptr, error.what());
    return nullptr;
  }
}

napi_value Session::submit(const CallReader::Arguments& arguments, bool blocking) {
  if (!spare_) spare_ = std::make_unique<Operation>();
  Operation& operation = *spare_;
  CallReader(env_, arguments, record_).read(operation.call);
  bool has_results = carries_objects(operation.call.method);
  for (const Parcel& parcel : operation.call.parcels) has_results |= parcel.peer == kAnyRank;
  if (engine().start(operation, blocking)) {
    if (!has_results && !operation.failure) return nullptr;
    return Napi::Number::New(env_, kEndedWithOutcome);
  }
  by_ticket_[++tickets_] = &operation;
  background_[&operation] = {tickets_, std::move(spare_)};
  return Napi::Number::New(env_, tickets_);
}

Napi::Value Session::last_outcome(Info info) { return outcome_of(info.Env(), *spare_); }

Napi::Value Session::wait(Info info) {
  Operation& operation = *by_ticket_.at(info[0].As<Napi::Number>().DoubleValue());
  const std::chrono::milliseconds limit(integer(info[1]));
  return Napi::Boolean::New(info.Env(), engine().wait(operation, limit, info[2].ToBoolean()));
}

Napi::Value Session::take_events(Info info) {
  const Napi::Env env = info.Env();
  Napi::Array events = Napi::Array::New(env);
  if (!engine_) return events;
  for (const Event& event : engine_->take_events()) {
    Napi::Object object =
        event.operation ? outcome_of(env, *event.operation) : Napi::Object::New(env);
    object["kind"] = static_cast<int>(event.kind);
    if (event.operation) {
      auto [ticket, operation] = std::move(background_.extract(event.operation).mapped());
      by_ticket_.erase(ticket);
      object["ticket"] = ticket;
      if (!spare_) spare_ = std::move(operation);
    } else {
      object["group"] = Napi::BigInt::New(env, event.group);
      object["rank"] = event.rank;
      object["bytes"] = to_js(env, std::as_bytes(std::span(event.bytes)));
      if (event.failure) object["failure"] = to_js(env, *event.failure);
    }
    events.Set(events.Length(), object);
  }
  return events;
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

void Session::keep_alive(Info info) {
  if (!engine_) return;
  info[0].ToBoolean() ? notifier_.Ref(info.Env()) : notifier_.Unref(info.Env());
}

}  // namespace rankwise::binding
