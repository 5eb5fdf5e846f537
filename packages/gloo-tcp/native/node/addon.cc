// The addon's entry point. src/native.ts declares what it exports.
#include <napi.h>

#include "node/engine_binding.h"
#include "node/signals.h"
#include "node/values.h"

namespace rankwise::node {
namespace {

Napi::Value describe_host(const Napi::CallbackInfo& info) {
  auto host = blank<rankwise_host>();
  checked(rankwise_describe_host(info[0].IsString() ? text(info[0]).c_str() : nullptr, &host));
  Napi::Object object = Napi::Object::New(info.Env());
  object["wireVersion"] = host.wire_version;
  object["kernel"] = host.kernel;
  object["kernels"] = host.kernels;
  object["cores"] = host.cores;
  if (host.shared_memory_error) object["sharedMemoryError"] = host.shared_memory_error;
  object["singleCopy"] = host.single_copy != 0;
  object["cpuQuota"] = host.cpu_quota;
  return object;
}

Napi::Value describe_ucx(const Napi::CallbackInfo& info) {
  auto ucx = blank<rankwise_ucx>();
  checked(rankwise_describe_ucx(&ucx));
  Napi::Object object = Napi::Object::New(info.Env());
  object["version"] = ucx.version;
  object["devices"] = ucx.devices;
  return object;
}

int signal_number(const Napi::CallbackInfo& info) {
  return info[0].As<Napi::Number>().Int32Value();
}

Napi::Object init(Napi::Env env, Napi::Object exports) {
  exports["describeHost"] = Napi::Function::New(env, describe_host);
  exports["describeUcx"] = Napi::Function::New(env, describe_ucx);
  exports["listen"] = Napi::Function::New(env, EngineBinding::create);
  exports["countSignal"] = Napi::Function::New(
      env, [](const Napi::CallbackInfo& info) { count_signal(signal_number(info)); });
  exports["signalCount"] = Napi::Function::New(env, [](const Napi::CallbackInfo& info) {
    return Napi::Number::New(info.Env(), signal_count(signal_number(info)));
  });
  return exports;
}

}  // namespace

NODE_API_MODULE(gloo_tcp, init)

}  // namespace rankwise::node
