// Small values, from JavaScript and to it.
#pragma once

#include <napi.h>
#include <rankwise.h>

#include <stdexcept>
#include <vector>

namespace rankwise::node {

/// Throws the engine's reason for a negative status.
inline rankwise_status checked(rankwise_status status) {
  if (status < 0) [[unlikely]]
    throw std::runtime_error(rankwise_last_error());
  return status;
}

/// A struct of rankwise.h with nothing set but its size.
template <class Struct>
Struct blank() {
  Struct value{};
  value.size = sizeof value;
  return value;
}

inline uint64_t id_from(const Napi::Value& value) {
  bool lossless;
  return value.As<Napi::BigInt>().Uint64Value(&lossless);
}

inline int integer(const Napi::Value& value) { return value.As<Napi::Number>().Int32Value(); }
inline std::string text(const Napi::Value& value) { return value.As<Napi::String>().Utf8Value(); }

inline std::vector<int32_t> ranks_from(const Napi::Value& value) {
  const auto array = value.As<Napi::Array>();
  std::vector<int32_t> ranks;
  for (uint32_t i = 0; i < array.Length(); i++) ranks.push_back(integer(array[i]));
  return ranks;
}

inline Napi::Object to_js(Napi::Env env, const rankwise_failure& failure) {
  Napi::Array ranks = Napi::Array::New(env);
  for (uint32_t i = 0; i < failure.rank_count; i++) ranks.Set(i, failure.ranks[i]);
  Napi::Object object = Napi::Object::New(env);
  object["code"] = failure.code;
  object["id"] = Napi::BigInt::New(env, failure.id);
  object["ranks"] = ranks;
  object["message"] = failure.message;
  return object;
}

inline Napi::Value to_js(Napi::Env env, const void* bytes, size_t count) {
  return Napi::Buffer<char>::Copy(env, static_cast<const char*>(bytes), count);
}

}  // namespace rankwise::node
