// The functions of the driver's double that load and launch kernels.
#pragma once

#include "entry.h"
#include "ptx.h"

using namespace doubles;

extern "C" {

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  NEEDS_CONTEXT;
  synchronizeDevice();
  return give(module, new Kernel(static_cast<const char*>(image)));
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  NEEDS_CONTEXT;
  return reinterpret_cast<Kernel*>(module)->name == name ? give(function, module) : kNotFound;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned gridY, unsigned gridZ,
                        unsigned threads, unsigned blockY, unsigned blockZ, unsigned,
                        CUstream stream, void** parameters, void** extra) {
  NEEDS_STREAM;
  const bool isLinear = gridY == 1 && gridZ == 1 && blockY == 1 && blockZ == 1;
  if (!isLinear || !blocks || !threads || threads > 1024 || extra) return CUDA_ERROR_INVALID_VALUE;
  const Kernel* kernel = reinterpret_cast<Kernel*>(function);
  const std::string parameter(static_cast<char*>(parameters[0]), kernel->parameterBytes);
  enqueue(stream, [=] { kernel->run(blocks, threads, parameter); });
  return CUDA_SUCCESS;
}

}  // extern "C"
