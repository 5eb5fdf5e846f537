// All that we use of NVRTC's binary interface, as lists that a test checks against the real header.
#pragma once

#include <cstddef>

// clang-format off
#define RANKWISE_NVRTC_FUNCTIONS(X) \
  X(nvrtcVersion, nvrtcResult(int*, int*)) \
  X(nvrtcGetErrorString, const char*(nvrtcResult)) \
  X(nvrtcGetNumSupportedArchs, nvrtcResult(int*)) \
  X(nvrtcGetSupportedArchs, nvrtcResult(int*)) \
  X(nvrtcCreateProgram, nvrtcResult(nvrtcProgram*, const char*, const char*, int, \
                                    const char* const*, const char* const*)) \
  X(nvrtcDestroyProgram, nvrtcResult(nvrtcProgram*)) \
  X(nvrtcAddNameExpression, nvrtcResult(nvrtcProgram, const char*)) \
  X(nvrtcCompileProgram, nvrtcResult(nvrtcProgram, int, const char* const*)) \
  X(nvrtcGetProgramLogSize, nvrtcResult(nvrtcProgram, size_t*)) \
  X(nvrtcGetProgramLog, nvrtcResult(nvrtcProgram, char*)) \
  X(nvrtcGetPTXSize, nvrtcResult(nvrtcProgram, size_t*)) \
  X(nvrtcGetPTX, nvrtcResult(nvrtcProgram, char*)) \
  X(nvrtcGetLoweredName, nvrtcResult(nvrtcProgram, const char*, const char**))

#define RANKWISE_NVRTC_CONSTANTS(X) \
  X(nvrtcResult, NVRTC_SUCCESS, 0) \
  X(nvrtcResult, NVRTC_ERROR_COMPILATION, 6)
// clang-format on

namespace rankwise {

enum nvrtcResult : int {};
using nvrtcProgram = struct _nvrtcProgram*;

#define X(type, name, value) inline constexpr type name{value};
RANKWISE_NVRTC_CONSTANTS(X)
#undef X

}  // namespace rankwise
