// NCCL's collectives, sends and receives. The library that includes this defines `submit`.
#pragma once

#include "kernels.h"

namespace doubles {

inline constexpr ncclResult_t kCudaError{1}, kInvalidUsage{5}, kRemoteError{6};

struct NcclCall {
  Task task;
  ncclRedOp_t op;
  ncclComm_t comm;
  CUstream stream;

  // Any other is a handle from ncclRedOpCreatePreMulSum.
  bool hasBuiltInOp() const { return op >= 0 && int{op} <= Reduction::kAvg; }
};

// `calls` counts those of the function that was called.
static ncclResult_t submit(const NcclCall& call, Counter& calls);

extern "C" {

// With these, a definition that differs from what the addon declares does not compile.
#define X(name, ...) std::type_identity_t<__VA_ARGS__> name;
RANKWISE_NCCL_FUNCTIONS(X)
#undef X

#define SUBMIT(kind, source, target, op, rank)                                                  \
  static Counter& calls = counterNamed(__func__);                                               \
  const size_t bytes = count * widthOf(type);                                                   \
  const Task task{Task::kind, CUdeviceptr(source), CUdeviceptr(target), bytes, type, {}, rank}; \
  return submit({task, ncclRedOp_t(op), comm, stream}, calls)

ncclResult_t ncclAllReduce(const void* source, void* target, size_t count, ncclDataType_t type,
                           ncclRedOp_t op, ncclComm_t comm, CUstream stream) {
  SUBMIT(kAllReduce, source, target, op, 0);
}

ncclResult_t ncclReduce(const void* source, void* target, size_t count, ncclDataType_t type,
                        ncclRedOp_t op, int root, ncclComm_t comm, CUstream stream) {
  SUBMIT(kReduce, source, target, op, root);
}

ncclResult_t ncclReduceScatter(const void* source, void* target, size_t count, ncclDataType_t type,
                               ncclRedOp_t op, ncclComm_t comm, CUstream stream) {
  SUBMIT(kReduceScatter, source, target, op, 0);
}

ncclResult_t ncclBroadcast(const void* source, void* target, size_t count, ncclDataType_t type,
                           int root, ncclComm_t comm, CUstream stream) {
  SUBMIT(kBroadcast, source, target, 0, root);
}

ncclResult_t ncclAllGather(const void* source, void* target, size_t count, ncclDataType_t type,
                           ncclComm_t comm, CUstream stream) {
  SUBMIT(kAllGather, source, target, 0, 0);
}

ncclResult_t ncclSend(const void* source, size_t count, ncclDataType_t type, int peer,
                      ncclComm_t comm, CUstream stream) {
  SUBMIT(kSend, source, 0, 0, peer);
}

ncclResult_t ncclRecv(void* target, size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      CUstream stream) {
  SUBMIT(kRecv, 0, target, 0, peer);
}

#undef SUBMIT

}  // extern "C"

}  // namespace doubles

// Exports `name` as `implementation` if `isPresent`, which is evaluated as the name is looked up.
// Otherwise dlsym gives null, as it does in a release that lacks the function.
#define EXPORT_IF(isPresent, name, implementation)        \
  extern "C" decltype(&implementation) name##Resolver() { \
    return (isPresent) ? implementation : nullptr;        \
  }                                                       \
  extern "C" decltype(implementation) name __attribute__((ifunc(#name "Resolver")))
