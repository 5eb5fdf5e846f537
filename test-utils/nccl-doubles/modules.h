// The functions of the driver's double that load and launch kernels.
#pragma once

#include <memory>

#include "entry.h"
#include "ptx.h"

using namespace doubles;

namespace rankwise {

struct CUfunc_st {
  int device;
  ptx::Kernel kernel;
};

struct CUmod_st {
  std::map<std::string, CUfunc_st> functions;
};

}  // namespace rankwise

namespace doubles {

constexpr CUresult kInvalidPtx{218};

inline bool isWithinLimits(const ptx::Launch& launch) {
  const auto& [gridX, gridY, gridZ] = launch.grid;
  const auto& [blockX, blockY, blockZ] = launch.block;
  const bool isEmpty = !gridX || !gridY || !gridZ || !blockX || !blockY || !blockZ;
  return !isEmpty && gridX < 1u << 31 && gridY < 65536 && gridZ < 65536 && blockZ <= 64 &&
         blockX * blockY * blockZ <= 1024 && launch.sharedBytes <= 48 * 1024;
}

}  // namespace doubles

extern "C" {

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  NEEDS_CONTEXT;
  synchronizeDevice();
  try {
    auto loaded = std::make_unique<CUmod_st>();
    for (const auto& [name, kernel] : ptx::parse(static_cast<const char*>(image))) {
      loaded->functions[name] = {currentDevice(), kernel};
    }
    return give(module, loaded.release());
  } catch (const ptx::Invalid&) {
    return kInvalidPtx;
  }
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  NEEDS_CONTEXT;
  const auto found = module->functions.find(name);
  return found == module->functions.end() ? kNotFound : give(function, &found->second);
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ,
                        unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
                        CUstream stream, void** arguments, void** extra) {
  NEEDS_STREAM;
  if (function->device != currentDevice()) return kInvalidHandle;
  ptx::Launch launch{
      function->kernel, {gridX, gridY, gridZ}, {blockX, blockY, blockZ}, sharedBytes};
  if (!isWithinLimits(launch) || extra) return CUDA_ERROR_INVALID_VALUE;
  for (const auto& [offset, bytes] : function->kernel.parameters) {
    launch.parameters.resize(offset + bytes);
    std::memcpy(launch.parameterAt(offset, bytes), *arguments++, bytes);
  }
  enqueue(stream, [launch] { ptx::run(launch); });
  return CUDA_SUCCESS;
}

// NVRTC asks any driver that it finds for the compile cache, and compiles without one.
CUresult cuGetExportTable(const void** table, const void*) {
  *table = nullptr;
  return kNotFound;
}

}  // extern "C"
