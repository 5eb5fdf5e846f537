// Compiles only if native/abi.h and native/nvrtc_abi.h agree with NVIDIA's headers.
// clang-format off
// Ours first, since theirs define some of the same names as macros.
#include "abi.h"
#include "nvrtc_abi.h"

#include <cuda.h>
#include <nccl.h>
#include <nvrtc.h>
// clang-format on

#include <string_view>
#include <type_traits>

// Here, outside our namespace, the lists' type names mean NVIDIA's types. Their headers also rename
// functions that have a newer version, and we must load the one that they would call.
#define SPELLED(name) std::string_view(#name)
#define X(name, ...)                                                 \
  static_assert(std::is_same_v<decltype(name), __VA_ARGS__>, #name); \
  static_assert(SPELLED(name) == #name, #name);
RANKWISE_CUDA_FUNCTIONS(X)
RANKWISE_NCCL_FUNCTIONS(X)
RANKWISE_OPTIONAL_NCCL_FUNCTIONS(X)
RANKWISE_NVRTC_FUNCTIONS(X)
#undef X

#define X(type, name, value) static_assert(type{name} == value, #name);
RANKWISE_CONSTANTS(X)
RANKWISE_NVRTC_CONSTANTS(X)
#undef X

template <typename Ours, typename Theirs>
constexpr bool kPassedAlike = sizeof(Ours) == sizeof(Theirs) && alignof(Ours) == alignof(Theirs) &&
                              std::is_enum_v<Ours> == std::is_enum_v<Theirs> &&
                              std::is_integral_v<Ours> == std::is_integral_v<Theirs> &&
                              std::is_pointer_v<Ours> == std::is_pointer_v<Theirs>;

#define TYPE(name) static_assert(kPassedAlike<rankwise::name, name>, #name)
TYPE(CUresult);
TYPE(CUpointer_attribute);
TYPE(CUdevice_attribute);
TYPE(CUdevice);
TYPE(CUdeviceptr);
TYPE(CUcontext);
TYPE(CUstream);
TYPE(CUevent);
TYPE(CUmodule);
TYPE(CUfunction);
TYPE(ncclResult_t);
TYPE(ncclDataType_t);
TYPE(ncclRedOp_t);
TYPE(ncclScalarResidence_t);
TYPE(ncclComm_t);
TYPE(ncclUniqueId);
TYPE(nvrtcResult);
TYPE(nvrtcProgram);

// Our config is a prefix of theirs, and ends where the first field that it lacks begins.
using Config = rankwise::ncclConfig_t;
constexpr Config kOurs;
constexpr ncclConfig_t kTheirs = NCCL_CONFIG_INITIALIZER;
static_assert(kOurs.size == offsetof(ncclConfig_t, splitShare), "size");

#define FIELD(name)                                                                       \
  static_assert(offsetof(Config, name) == offsetof(ncclConfig_t, name) &&                 \
                    std::is_same_v<decltype(Config::name), decltype(ncclConfig_t::name)>, \
                #name)
#define FIELD_AND_DEFAULT(name) \
  FIELD(name);                  \
  static_assert(kOurs.name == kTheirs.name, #name)
FIELD(size);
FIELD(version);
FIELD_AND_DEFAULT(magic);
FIELD_AND_DEFAULT(blocking);
FIELD_AND_DEFAULT(cgaClusterSize);
FIELD_AND_DEFAULT(minCTAs);
FIELD_AND_DEFAULT(maxCTAs);
FIELD_AND_DEFAULT(netName);
