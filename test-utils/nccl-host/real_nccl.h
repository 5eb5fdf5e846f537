// Loads NVIDIA's library, and points its calls of CUDA at the stand-ins.
#pragma once

#include <dlfcn.h>
#include <link.h>

#include <cstdio>
#include <fstream>
#include <map>

#include "bridge.h"
#include "redirect.h"
#include "spinning.h"

namespace host {

using namespace doubles;

struct NcclApi {
#define X(name, ...) std::add_pointer_t<__VA_ARGS__> name;
  RANKWISE_NCCL_FUNCTIONS(X)
  RANKWISE_OPTIONAL_NCCL_FUNCTIONS(X)
#undef X
  int version;
};

inline int refuse(const char* name) {
  constexpr int kNotSupported = 801;
  std::fprintf(stderr, "NCCL called %s, which has no stand-in\n", name);
  return kNotSupported;
}

inline void* standInOrRefusal(const std::string& name) {
  void* standIn = standInFor(name);
  return standIn ? standIn : bindText(refuse, name.c_str());
}

// cudaGetDriverEntryPoint, as CUDA 11 has it and as CUDA 12 does, and
// cudaGetDriverEntryPointByVersion.
inline int entryPoint11(const char* name, void** function, uint64_t) {
  *function = standInOrRefusal(name);
  return 0;
}

inline int entryPoint12(const char* name, void** function, uint64_t flags, int* status) {
  if (status) *status = 0;
  return entryPoint11(name, function, flags);
}

inline int entryPointByVersion(const char* name, void** function, unsigned, uint64_t flags,
                               int* status) {
  return entryPoint12(name, function, flags, status);
}

// ncclProxySaveOp. The proxy's transfers wait for steps of NCCL's own kernels, so it is given none.
inline ncclResult_t skipProxy(ncclComm_t, void*, bool* isNeeded) {
  if (isNeeded) *isNeeded = false;
  return ncclSuccess;
}

inline const char* setting(const char* name) {
  const char* value = std::getenv(name);
  if (!value) violation("this process was not started with hostEnv()");
  return value;
}

// Each function's offset in the library, from the lines of nm's that index.js has kept.
inline std::map<std::string, uintptr_t> readSymbols() {
  std::map<std::string, uintptr_t> offsets;
  std::ifstream lines(setting("SHIM_SYMBOLS"));
  uintptr_t offset;
  for (std::string type, name; lines >> std::hex >> offset >> type >> name;) offsets[name] = offset;
  return offsets;
}

inline void redirectCuda(uintptr_t base) {
  const auto offsets = readSymbols();
  const bool isCuda12 = offsets.contains("cudaGetDeviceProperties_v2");
  const auto replacementOf = [&](const std::string& name) -> void* {
    if (name.find("ncclProxySaveOp") != name.npos) return (void*)skipProxy;
    if (name == "cudaGetDriverEntryPoint")
      return isCuda12 ? (void*)entryPoint12 : (void*)entryPoint11;
    if (name == "cudaGetDriverEntryPointByVersion") return (void*)entryPointByVersion;
    return standInOrRefusal(name);
  };
  for (const auto& [name, offset] : offsets) redirect(base + offset, replacementOf(name));
}

inline NcclApi loadNccl() {
  void* library = dlopen(setting("SHIM_LIBRARY"), RTLD_NOW | RTLD_LOCAL);
  if (!library) violation(dlerror());
  link_map* mapping;
  dlinfo(library, RTLD_DI_LINKMAP, &mapping);
  redirectCuda(mapping->l_addr);
  calmSpinning(*mapping);
  NcclApi api;
#define X(name, ...) api.name = reinterpret_cast<decltype(api.name)>(dlsym(library, #name));
  RANKWISE_NCCL_FUNCTIONS(X)
  RANKWISE_OPTIONAL_NCCL_FUNCTIONS(X)
#undef X
  api.ncclGetVersion(&api.version);
  return api;
}

inline const NcclApi real = loadNccl();

}  // namespace host
