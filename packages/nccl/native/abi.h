// All that we use of the CUDA driver's and NCCL's binary interfaces, as lists that a test checks
// against the real headers.
#pragma once

#include <cstddef>

// clang-format off
#define RANKWISE_CUDA_FUNCTIONS(X) \
  X(cuInit, CUresult(unsigned)) \
  X(cuGetErrorString, CUresult(CUresult, const char**)) \
  X(cuDeviceGetCount, CUresult(int*)) \
  X(cuDeviceGet, CUresult(CUdevice*, int)) \
  X(cuDeviceGetAttribute, CUresult(int*, CUdevice_attribute, CUdevice)) \
  X(cuDevicePrimaryCtxRetain, CUresult(CUcontext*, CUdevice)) \
  X(cuCtxPushCurrent_v2, CUresult(CUcontext)) \
  X(cuCtxPopCurrent_v2, CUresult(CUcontext*)) \
  X(cuMemAlloc_v2, CUresult(CUdeviceptr*, size_t)) \
  X(cuMemFree_v2, CUresult(CUdeviceptr)) \
  X(cuMemAllocHost_v2, CUresult(void**, size_t)) \
  X(cuMemFreeHost, CUresult(void*)) \
  X(cuPointerGetAttribute, CUresult(void*, CUpointer_attribute, CUdeviceptr)) \
  X(cuMemcpyAsync, CUresult(CUdeviceptr, CUdeviceptr, size_t, CUstream)) \
  X(cuMemcpyHtoDAsync_v2, CUresult(CUdeviceptr, const void*, size_t, CUstream)) \
  X(cuMemcpyDtoHAsync_v2, CUresult(void*, CUdeviceptr, size_t, CUstream)) \
  X(cuMemsetD8Async, CUresult(CUdeviceptr, unsigned char, size_t, CUstream)) \
  X(cuStreamCreate, CUresult(CUstream*, unsigned)) \
  X(cuStreamDestroy_v2, CUresult(CUstream)) \
  X(cuStreamGetCtx, CUresult(CUstream, CUcontext*)) \
  X(cuStreamQuery, CUresult(CUstream)) \
  X(cuStreamSynchronize, CUresult(CUstream)) \
  X(cuStreamWaitEvent, CUresult(CUstream, CUevent, unsigned)) \
  X(cuEventCreate, CUresult(CUevent*, unsigned)) \
  X(cuEventDestroy_v2, CUresult(CUevent)) \
  X(cuEventRecord, CUresult(CUevent, CUstream)) \
  X(cuEventQuery, CUresult(CUevent)) \
  X(cuModuleLoadData, CUresult(CUmodule*, const void*)) \
  X(cuModuleGetFunction, CUresult(CUfunction*, CUmodule, const char*)) \
  X(cuLaunchKernel, CUresult(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, \
                             unsigned, unsigned, CUstream, void**, void**))

#define RANKWISE_NCCL_FUNCTIONS(X) \
  X(ncclGetVersion, ncclResult_t(int*)) \
  X(ncclGetErrorString, const char*(ncclResult_t)) \
  X(ncclGetLastError, const char*(ncclComm_t)) \
  X(ncclGetUniqueId, ncclResult_t(ncclUniqueId*)) \
  X(ncclCommInitRankConfig, ncclResult_t(ncclComm_t*, int, ncclUniqueId, int, ncclConfig_t*)) \
  X(ncclCommSplit, ncclResult_t(ncclComm_t, int, int, ncclComm_t*, ncclConfig_t*)) \
  X(ncclCommGetAsyncError, ncclResult_t(ncclComm_t, ncclResult_t*)) \
  X(ncclCommCount, ncclResult_t(ncclComm_t, int*)) \
  X(ncclCommUserRank, ncclResult_t(ncclComm_t, int*)) \
  X(ncclCommAbort, ncclResult_t(ncclComm_t)) \
  X(ncclRedOpCreatePreMulSum, ncclResult_t(ncclRedOp_t*, void*, ncclDataType_t, \
                                           ncclScalarResidence_t, ncclComm_t)) \
  X(ncclRedOpDestroy, ncclResult_t(ncclRedOp_t, ncclComm_t)) \
  X(ncclGroupStart, ncclResult_t()) \
  X(ncclGroupEnd, ncclResult_t()) \
  X(ncclAllReduce, ncclResult_t(const void*, void*, size_t, ncclDataType_t, ncclRedOp_t, \
                                ncclComm_t, CUstream)) \
  X(ncclReduce, ncclResult_t(const void*, void*, size_t, ncclDataType_t, ncclRedOp_t, int, \
                             ncclComm_t, CUstream)) \
  X(ncclReduceScatter, ncclResult_t(const void*, void*, size_t, ncclDataType_t, ncclRedOp_t, \
                                    ncclComm_t, CUstream)) \
  X(ncclBroadcast, ncclResult_t(const void*, void*, size_t, ncclDataType_t, int, ncclComm_t, \
                                CUstream)) \
  X(ncclAllGather, ncclResult_t(const void*, void*, size_t, ncclDataType_t, ncclComm_t, CUstream)) \
  X(ncclSend, ncclResult_t(const void*, size_t, ncclDataType_t, int, ncclComm_t, CUstream)) \
  X(ncclRecv, ncclResult_t(void*, size_t, ncclDataType_t, int, ncclComm_t, CUstream))

// Older versions lack these.
#define RANKWISE_OPTIONAL_NCCL_FUNCTIONS(X) \
  X(ncclCommRevoke, ncclResult_t(ncclComm_t, int)) \
  X(ncclCommShrink, ncclResult_t(ncclComm_t, int*, int, ncclComm_t*, ncclConfig_t*, int))

// The data types and reductions that only JavaScript names are in src/plan/codes.ts.
#define RANKWISE_CONSTANTS(X) \
  X(CUresult, CUDA_SUCCESS, 0) \
  X(CUresult, CUDA_ERROR_INVALID_VALUE, 1) \
  X(CUresult, CUDA_ERROR_OUT_OF_MEMORY, 2) \
  X(CUresult, CUDA_ERROR_NO_DEVICE, 100) \
  X(CUresult, CUDA_ERROR_NOT_READY, 600) \
  X(unsigned, CU_STREAM_NON_BLOCKING, 1) \
  X(unsigned, CU_EVENT_DISABLE_TIMING, 2) \
  X(unsigned, CU_MEMORYTYPE_DEVICE, 2) \
  X(CUpointer_attribute, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2) \
  X(CUpointer_attribute, CU_POINTER_ATTRIBUTE_IS_MANAGED, 8) \
  X(CUpointer_attribute, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9) \
  X(CUpointer_attribute, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, 11) \
  X(CUpointer_attribute, CU_POINTER_ATTRIBUTE_RANGE_SIZE, 12) \
  X(CUdevice_attribute, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
  X(CUdevice_attribute, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
  X(int, NCCL_REVOKE_DEFAULT, 0) \
  X(int, NCCL_SHRINK_DEFAULT, 0) \
  X(int, NCCL_SPLIT_NOCOLOR, -1) \
  X(ncclResult_t, ncclSuccess, 0) \
  X(ncclResult_t, ncclInvalidArgument, 4) \
  X(ncclResult_t, ncclInProgress, 7) \
  X(ncclDataType_t, ncclUint8, 1) \
  X(ncclScalarResidence_t, ncclScalarHostImmediate, 1)
// clang-format on

namespace rankwise {

enum CUresult : int {};
enum CUpointer_attribute : int {};
enum CUdevice_attribute : int {};
using CUdevice = int;
using CUdeviceptr = unsigned long long;
using CUcontext = struct CUctx_st*;
using CUstream = struct CUstream_st*;
using CUevent = struct CUevent_st*;
using CUmodule = struct CUmod_st*;
using CUfunction = struct CUfunc_st*;

enum ncclResult_t : int {};
enum ncclDataType_t : int {};
enum ncclRedOp_t : int {};
enum ncclScalarResidence_t : int {};
using ncclComm_t = struct ncclComm*;

struct ncclUniqueId {
  char internal[128];
};

// As it was in NCCL 2.17. Later versions give the fields that they added their defaults.
struct ncclConfig_t {
  static constexpr int kUnset = -2147483647 - 1;
  size_t size = sizeof(ncclConfig_t);
  unsigned magic = 0xcafebeef;
  unsigned version = 21700;
  int blocking = kUnset;
  int cgaClusterSize = kUnset;
  int minCTAs = kUnset;
  int maxCTAs = kUnset;
  const char* netName = nullptr;
};

#define X(type, name, value) inline constexpr type name{value};
RANKWISE_CONSTANTS(X)
#undef X

}  // namespace rankwise
