// Small values, from JavaScript and to it.
#pragma once

#include <napi.h>

#include "engine/call.h"
#include "engine/failure.h"

namespace rankwise::binding {

inline GroupId group_id(const Napi::Value& value) {
  bool lossless;
  return value.As<Napi::BigInt>().Uint64Value(&lossless);
}

inline int integer(const Napi::Value& value) { return value.As<Napi::Number>().Int32Value(); }
inline std::string text(const Napi::Value& value) { return value.As<Napi::String>().Utf8Value(); }

inline std::vector<int> ranks_from(const Napi::Value& value) {
  const auto array = value.As<Napi::Array>();
  std::vector<int> ranks;
  for (uint32_t i = 0; i < array.Length(); i++) ranks.push_back(integer(array[i]));
  return ranks;
}

inline Napi::Array to_js(Napi::Env env, const std::vector<int>& ranks) {
  Napi::Array array = Napi::Array::New(env);
  for (const int rank : ranks) array.Set(array.Length(), rank);
  return array;
}

inline Napi::Object to_js(Napi::Env env, const Failure& failure) {
  Napi::Object object = Napi::Object::New(env);
  object["code"] = static_cast<int>(failure.code);
  object["ranks"] = to_js(env, failure.ranks);
  object["message"] = failure.message;
  return object;
}

inline Napi::Value to_js(Napi::Env env, ConstBytes bytes) {
  return Napi::Buffer<std::byte>::Copy(env, bytes.data(), bytes.size());
}

}  // namespace rankwise::binding
