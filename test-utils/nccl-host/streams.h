// Stand-ins for streams, events and launches. The first two are those of the driver's double.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstring>
#include <thread>

#include "bridge.h"
#include "stand_ins.h"

namespace host {

// Calls the driver as the runtime does.
template <auto function, typename... Arguments>
cudaError_t viaDriver(Arguments... arguments) {
  ensureDevice();
  return inRuntime(function(arguments...));
}

inline cudaError_t createStream(cudaStream_t* stream, auto...) {
  return viaDriver<cuStreamCreate>(stream, CU_STREAM_NON_BLOCKING);
}

inline cudaError_t createEvent(cudaEvent_t* event, auto...) {
  return viaDriver<cuEventCreate>(event, CU_EVENT_DISABLE_TIMING);
}

inline cudaError_t awaitEvent(cudaEvent_t event) {
  while (viaDriver<cuEventQuery>(event) == cudaErrorNotReady) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  return cudaSuccess;
}

inline cudaError_t awaitDevice() {
  doubles::synchronizeDevice();
  return cudaSuccess;
}

inline cudaError_t isNotCapturing(cudaStream_t, cudaStreamCaptureStatus* status, auto...) {
  return give(status, cudaStreamCaptureStatusNone);
}

inline cudaError_t streamId(cudaStream_t stream, unsigned long long* id) {
  return give(id, reinterpret_cast<uintptr_t>(doubles::resolve(rankwise::CUstream(stream))));
}

// Only the fields that CUDA 11's shorter struct has too.
inline cudaError_t describeKernel(cudaFuncAttributes* attributes, const void*) {
  std::memset(attributes, 0, offsetof(cudaFuncAttributes, clusterDimMustBeSet));
  return cudaSuccess;
}

inline cudaError_t kernelOf(cudaFunction_t* function, const void* symbol) {
  return give(function, cudaFunction_t(symbol));
}

inline cudaError_t launch(const void*, dim3 grid, dim3, void**, size_t, cudaStream_t stream) {
  kernelLaunched(stream, grid.x);
  return cudaSuccess;
}

inline CUresult launchInDriver(CUfunction, unsigned blocks, unsigned, unsigned, unsigned, unsigned,
                               unsigned, unsigned, CUstream stream, void**, void**) {
  kernelLaunched(stream, blocks);
  return CUDA_SUCCESS;
}

inline CUresult launchWithConfig(const CUlaunchConfig* config, CUfunction, void**, void**) {
  kernelLaunched(config->hStream, config->gridDimX);
  return CUDA_SUCCESS;
}

inline StandIns streamStandIns() {
  return {
      STAND_IN(cudaStreamCreateWithFlags, createStream),
      STAND_IN(cudaStreamCreateWithPriority, createStream),
      STAND_IN(cudaStreamDestroy, viaDriver<cuStreamDestroy>),
      STAND_IN(cudaStreamSynchronize, viaDriver<cuStreamSynchronize>),
      STAND_IN(cudaStreamWaitEvent, viaDriver<cuStreamWaitEvent>),
      STAND_IN(cudaStreamGetId, streamId),
      STAND_IN(cudaStreamIsCapturing, isNotCapturing),
      STAND_IN(cudaStreamGetCaptureInfo_v2, isNotCapturing),
      STAND_IN(cudaStreamGetCaptureInfo_v3, isNotCapturing),
      DOES_NOTHING(cudaThreadExchangeStreamCaptureMode),

      STAND_IN(cudaEventCreate, createEvent),
      STAND_IN(cudaEventCreateWithFlags, createEvent),
      STAND_IN(cudaEventDestroy, viaDriver<cuEventDestroy>),
      STAND_IN(cudaEventRecord, viaDriver<cuEventRecord>),
      STAND_IN(cudaEventQuery, viaDriver<cuEventQuery>),
      STAND_IN(cudaEventSynchronize, awaitEvent),
      STAND_IN(cudaDeviceSynchronize, awaitDevice),

      STAND_IN(cudaFuncGetAttributes, describeKernel),
      STAND_IN(cudaGetFuncBySymbol, kernelOf),
      DOES_NOTHING(cudaFuncSetAttribute),
      STAND_IN(cudaLaunchKernel, launch),
      STAND_IN(cuLaunchKernel, launchInDriver),
      STAND_IN(cuLaunchKernelEx, launchWithConfig),
  };
}

}  // namespace host
