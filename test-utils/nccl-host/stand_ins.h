// What the stand-ins for CUDA's functions share.
#pragma once

// clang-format off
// Ours first, since NVIDIA's define some of the same names as macros.
#include "driver.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
// clang-format on

#include <map>
#include <string>

namespace host {

using StandIns = std::map<std::string, void*>;

// An entry of StandIns. A lambda that does not fit NVIDIA's declaration does not compile.
#define STAND_IN(name, ...) \
  {#name, reinterpret_cast<void*>(static_cast<decltype(&name)>(__VA_ARGS__))}
// The driver's double has this function.
#define FROM_DOUBLE(name) STAND_IN(name, name)
#define DOES_NOTHING(name) {#name, reinterpret_cast<void*>(succeed)}

inline int succeed() { return 0; }

template <typename Result = cudaError_t, typename T>
Result give(T* output, std::type_identity_t<T> value) {
  *output = value;
  return Result{};
}

// The codes that the double gives mean the same in the runtime.
inline cudaError_t inRuntime(CUresult result) { return cudaError_t(result); }

inline cudaError_t selectDevice(int device) {
  CUcontext context;
  cuInit(0);
  cuDevicePrimaryCtxRetain(&context, device);
  return inRuntime(cuCtxSetCurrent(context));
}

// Unlike the driver, the runtime gives a thread device 0 until it selects another.
inline int ensureDevice() {
  if (doubles::currentDevice() < 0) selectDevice(0);
  return doubles::currentDevice();
}

}  // namespace host
