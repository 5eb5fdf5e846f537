// What the addon's Node-API functions share. src/native.ts declares and documents each function.
#pragma once

#include <napi.h>

#include <span>

#include "launch.h"

namespace rankwise {

using Arguments = const Napi::CallbackInfo&;

inline int64_t integer(const Napi::Value& value) { return value.As<Napi::Number>().Int64Value(); }

inline uint64_t pointer(const Napi::Value& value) {
  bool lossless;
  return value.As<Napi::BigInt>().Uint64Value(&lossless);
}

// Of any TypedArray, also of kinds that are newer than this Node-API version.
inline void* dataOf(const Napi::Value& array) {
  void* data = nullptr;
  const napi_status status =
      napi_get_typedarray_info(array.Env(), array, nullptr, nullptr, &data, nullptr, nullptr);
  if (status != napi_ok) throw Napi::Error::New(array.Env());
  return data;
}

const std::shared_ptr<Memory>& memoryOf(const Napi::Value& handle);
// Null for undefined.
std::shared_ptr<Stream> streamOf(const Napi::Value& handle);

void exportMemory(Napi::Object exports);
void exportStreams(Napi::Object exports);
void exportGroups(Napi::Object exports);
void exportNvrtc(Napi::Object exports);

#define EXPORT(function) exports.Set(#function, Napi::Function::New(exports.Env(), function))

}  // namespace rankwise
