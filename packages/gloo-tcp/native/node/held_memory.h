// Keeps a TypedArray's memory alive while another thread uses it.
//
// A Node-API reference holds only the JavaScript object: once its ArrayBuffer is transferred, the
// memory has another owner, who may free it. Holding V8's backing store keeps the memory itself,
// and unlike `markAsUntransferable` leaves no mark on the buffer.
#pragma once

#include <dlfcn.h>
#include <napi.h>

#include <memory>

namespace rankwise {

/// Must be let go of on the thread that made it.
using HeldMemory = std::shared_ptr<void>;

/// `v8::ArrayBuffer::GetBackingStore`. In Node, a `napi_value` is the `this` that it takes.
using GetBackingStore = HeldMemory (*)(napi_value);

/// Null in other runtimes, whose values or `std::shared_ptr` are not Node's.
inline GetBackingStore find_get_backing_store(Napi::Env env) {
  const auto versions =
      env.Global().Get("process").As<Napi::Object>().Get("versions").As<Napi::Object>();
  if (versions.Has("bun") || versions.Has("deno") || versions.Has("electron")) return nullptr;
  return reinterpret_cast<GetBackingStore>(
      ::dlsym(RTLD_DEFAULT, "_ZN2v811ArrayBuffer15GetBackingStoreEv"));
}

/// Where V8's backing store is out of reach, it holds the array, which must then not be
/// transferred.
inline HeldMemory hold_memory(Napi::Env env, napi_value array) {
  static const GetBackingStore get_backing_store = find_get_backing_store(env);
  if (!get_backing_store)
    return std::make_shared<Napi::ObjectReference>(Napi::Persistent(Napi::Object(env, array)));
  napi_value buffer = nullptr;
  NAPI_THROW_IF_FAILED(
      env, napi_get_typedarray_info(env, array, nullptr, nullptr, nullptr, &buffer, nullptr), {});
  return get_backing_store(buffer);
}

}  // namespace rankwise
