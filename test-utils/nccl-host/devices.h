// Stand-ins for the functions with which NCCL selects a GPU and asks about it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <cstring>

#include "machine.h"
#include "stand_ins.h"

namespace host {

// CUDA 13.0, so that NCCL uses all that it can.
inline constexpr int kDriverVersion = 13000;

// The runtime numbers its attributes as the driver does.
inline int attributeOf(int attribute) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      return kComputeCapabilityMajor;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
      return kComputeCapabilityMinor;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
      return doubles::kMultiprocessors;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
      return 227 << 10;
    case CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WITH_CUDA_VMM_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED:
      return true;
    default:
      return 0;
  }
}

inline CUuuid uuidOf(int device) { return {{char(device + 1)}}; }

// Only the fields that CUDA 11's shorter struct has in the same places.
inline cudaError_t describe(cudaDeviceProp* properties, int device) {
  std::memset(properties, 0, offsetof(cudaDeviceProp, maxBlocksPerMultiProcessor));
  std::strcpy(properties->name, "NVIDIA H100");
  properties->uuid = uuidOf(device);
  properties->totalGlobalMem = size_t{80} << 30;
  properties->major = kComputeCapabilityMajor;
  properties->minor = kComputeCapabilityMinor;
  properties->multiProcessorCount = doubles::kMultiprocessors;
  return cudaSuccess;
}

inline StandIns deviceStandIns() {
  return {
      FROM_DOUBLE(cuInit),
      FROM_DOUBLE(cuDeviceGet),
      FROM_DOUBLE(cuDeviceGetCount),
      FROM_DOUBLE(cuGetErrorString),
      FROM_DOUBLE(cuCtxSetCurrent),
      FROM_DOUBLE(cuDevicePrimaryCtxRetain),
      STAND_IN(cuGetErrorName, cuGetErrorString),
      STAND_IN(cudaGetErrorString, [](cudaError_t) { return "an error of the stand-in"; }),
      STAND_IN(cudaDriverGetVersion, [](int* version) { return give(version, kDriverVersion); }),
      STAND_IN(cudaRuntimeGetVersion, [](int* version) { return give(version, CUDART_VERSION); }),

      STAND_IN(cudaSetDevice, selectDevice),
      STAND_IN(cudaGetDevice, [](int* device) { return give(device, ensureDevice()); }),
      STAND_IN(cuCtxGetDevice, [](int* device) { return give<CUresult>(device, ensureDevice()); }),
      STAND_IN(cuCtxGetCurrent,
               [](CUcontext* context) {
                 const int device = doubles::currentDevice();
                 return device < 0 ? give<CUresult>(context, nullptr)
                                   : cuDevicePrimaryCtxRetain(context, device);
               }),

      STAND_IN(cudaGetDeviceCount, [](int* count) { return give(count, kGpus); }),
      STAND_IN(cudaDeviceCanAccessPeer, [](int* can, int, int) { return give(can, true); }),
      STAND_IN(cudaGetDeviceProperties, describe),
      STAND_IN(cudaGetDeviceProperties_v2, describe),
      STAND_IN(cudaDeviceGetAttribute, [](int* value, cudaDeviceAttr attribute,
                                          int) { return give(value, attributeOf(attribute)); }),
      STAND_IN(cuDeviceGetAttribute,
               [](int* value, CUdevice_attribute attribute, int) {
                 return give<CUresult>(value, attributeOf(attribute));
               }),
      STAND_IN(cuDeviceGetUuid,
               [](CUuuid* uuid, int device) { return give<CUresult>(uuid, uuidOf(device)); }),
      STAND_IN(cudaDeviceGetPCIBusId,
               [](char* text, int room, int device) {
                 std::snprintf(text, room, "0000:%02X:00.0", kFirstBus + device);
                 return cudaSuccess;
               }),

      DOES_NOTHING(cudaGetLastError),
      DOES_NOTHING(cudaDeviceEnablePeerAccess),
      DOES_NOTHING(cudaDeviceSetLimit),
      DOES_NOTHING(cuDevicePrimaryCtxRelease),
  };
}

}  // namespace host
