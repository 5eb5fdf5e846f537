// The driver's double is also a Node addon, through which a test reads counters, injects errors,
// and plays another CUDA library. index.js describes the functions.
#pragma once

#include <node_api.h>

#include <atomic>

#include "driver_state.h"

namespace doubles {

struct Call {
  napi_env env;
  napi_value arguments[5];

  Call(napi_env env, napi_callback_info info) : env(env) {
    size_t count = std::size(arguments);
    napi_get_cb_info(env, info, &count, arguments, nullptr, nullptr);
  }

  std::string text(int index) const {
    char characters[64];
    napi_get_value_string_utf8(env, arguments[index], characters, sizeof characters, nullptr);
    return characters;
  }

  int64_t number(int index) const {
    int64_t value = 0;
    napi_get_value_int64(env, arguments[index], &value);
    return value;
  }
};

int64_t counter(const Call& call) { return counterNamed(call.text(0)).value; }

int64_t inject(const Call& call) {
  Counter& calls = counterNamed(call.text(0));
  calls.error = call.number(1);
  calls.failingCall = calls.value + 1;
  return 0;
}

int64_t launchedBytes(const Call& call) {
  const Lock lock(state.mutex);
  const size_t index = call.number(0);
  return index < state.launchedBytes.size() ? state.launchedBytes[index] : -1;
}

int64_t foreignMemory(const Call& call) {
  return allocate(Allocation::Kind(call.number(0)), call.number(1), call.number(2));
}

int64_t foreignStream(const Call& call) {
  return reinterpret_cast<int64_t>(createStream(call.number(0)));
}

int64_t fillSlowly(const Call& call) {
  // Stream 0 is that of the memory's device.
  CUctx_st context{(Lock(state.mutex), allocationAt(call.number(1))->second.device)};
  contextStack.push_back(&context);
  enqueue(reinterpret_cast<CUstream>(call.number(0)),
          [address = call.number(1), bytes = call.number(2), value = call.number(3)] {
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
            std::memset(bytesAt(address, bytes), value, bytes);
          });
  contextStack.pop_back();
  return 0;
}

template <int64_t (*function)(const Call&)>
void define(napi_env env, napi_value exports, const char* name) {
  const auto callback = [](napi_env env, napi_callback_info info) {
    napi_value result;
    napi_create_int64(env, function(Call(env, info)), &result);
    return result;
  };
  napi_value value;
  napi_create_function(env, name, NAPI_AUTO_LENGTH, callback, nullptr, &value);
  napi_set_named_property(env, exports, name, value);
}

}  // namespace doubles

NAPI_MODULE_INIT() {
  using namespace doubles;
  define<counter>(env, exports, "counter");
  define<inject>(env, exports, "inject");
  define<launchedBytes>(env, exports, "launchedBytes");
  define<foreignMemory>(env, exports, "foreignMemory");
  define<foreignStream>(env, exports, "foreignStream");
  define<fillSlowly>(env, exports, "fillSlowly");
  return exports;
}
