// What the functions of the driver's double check as they are entered, and how they answer.
#pragma once

#include <atomic>

#include "driver.h"

namespace doubles {

constexpr CUresult kNotInitialized{3}, kInvalidDevice{101}, kInvalidContext{201};
constexpr CUresult kInvalidHandle{400}, kNotFound{500};

inline std::atomic<bool> initialized;

template <typename T>
CUresult give(void* output, T value) {
  *static_cast<T*>(output) = value;
  return CUDA_SUCCESS;
}

extern "C" {
// With these, a definition that differs from what the addon declares does not compile.
#define X(name, ...) std::type_identity_t<__VA_ARGS__> name;
RANKWISE_CUDA_FUNCTIONS(X)
#undef X
// Only NCCL calls it.
CUresult cuCtxSetCurrent(CUcontext context);
}

}  // namespace doubles

#define NEEDS_DRIVER                                 \
  if (!initialized) return kNotInitialized;          \
  static Counter& ownCalls = counterNamed(__func__); \
  if (const int error = ownCalls.countCall()) return CUresult(error)
#define NEEDS_CONTEXT \
  NEEDS_DRIVER;       \
  if (currentDevice() < 0) return kInvalidContext
#define NEEDS_STREAM \
  NEEDS_CONTEXT;     \
  if (deviceOf(stream) != currentDevice()) return kInvalidHandle
