// The addon's entry point. src/native.ts declares what it exports.
#include <napi.h>

#include "binding/session.h"
#include "binding/signals.h"
#include "binding/values.h"
#include "engine/kernels/kernels.h"
#include "engine/system/bytes.h"
#include "engine/transport/shm_transport.h"

namespace rankwise::binding {
namespace {

/// Throws the reason if no connection could use shared memory in this folder.
void probe_shared_memory(const Napi::CallbackInfo& info) {
  const platform::SharedFile file(info[0].As<Napi::String>().Utf8Value(),
                                  ShmTransport::segment_bytes(tuning::ring_bytes(2)));
  ShmTransport::attach(file.name(), tuning::ring_bytes(2));
}

/// Whether the system call exists and is allowed at all. Each pair of ranks still tries for itself.
Napi::Value probe_single_copy(const Napi::CallbackInfo& info) {
  const int original = 1;
  int copy = 0;
  const platform::RemoteRead read{reinterpret_cast<uint64_t>(&original), writable_bytes_of(copy)};
  return Napi::Boolean::New(info.Env(),
                            platform::read_process(::getpid(), read, read) && copy == original);
}

int signal_number(const Napi::CallbackInfo& info) {
  return info[0].As<Napi::Number>().Int32Value();
}

Napi::Object init(Napi::Env env, Napi::Object exports) {
  Napi::Array kernels = Napi::Array::New(env);
  for (const std::string& name : supported_kernels()) kernels.Set(kernels.Length(), name);
  exports["wireVersion"] = kWireVersion;
  exports["kernel"] = kernel_name();
  exports["supportedKernels"] = kernels;
  exports["listen"] = Napi::Function::New(env, Session::create);
  exports["probeSharedMemory"] = Napi::Function::New(env, probe_shared_memory);
  exports["probeSingleCopy"] = Napi::Function::New(env, probe_single_copy);
  exports["allowedCores"] = Napi::Function::New(env, [](const Napi::CallbackInfo& info) {
    return to_js(info.Env(), platform::allowed_cores());
  });
  exports["countSignal"] = Napi::Function::New(
      env, [](const Napi::CallbackInfo& info) { count_signal(signal_number(info)); });
  exports["signalCount"] = Napi::Function::New(env, [](const Napi::CallbackInfo& info) {
    return Napi::Number::New(info.Env(), signal_count(signal_number(info)));
  });
  return exports;
}

}  // namespace

NODE_API_MODULE(gloo_tcp, init)

}  // namespace rankwise::binding
