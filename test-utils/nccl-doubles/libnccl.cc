// A strict double of libnccl.so.2, which behaves as the release that DOUBLE_NCCL_VERSION names.
#include <optional>

#include "lifecycle.h"

namespace doubles {

static ncclResult_t append(NcclCall call, Counter& calls) {
  auto& [task, op, comm, stream] = call;
  if (const ncclResult_t error = beginCall(calls, comm)) return error;
  if (comm->isRevoked) violation("a revoked communicator was given work");
  if (currentDevice() != comm->device || deviceOf(stream) != comm->device) {
    violation("a call is for another device than its communicator");
  }
  if (task.rank < 0 || task.rank >= comm->size) return warn(ncclInvalidArgument, "invalid rank");
  if (!task.isCollective() && task.rank == comm->rank) violation("the double has no send to self");
  task.reduction = {Reduction::Op(op)};
  if (!call.hasBuiltInOp()) {
    const auto found = comm->premulSums.find(op);
    if (found == comm->premulSums.end() || found->second.first != task.type) {
      return warn(ncclInvalidArgument, "unknown reduction operation");
    }
    task.reduction = {Reduction::kPremulSum, found->second.second};
  }
  if (task.bytes == 0) return ncclSuccess;
  task.checkBuffers(comm->rank, comm->size);
  if (comm->size == 1) dropTailAsOneRankKernel(task, version);
  return group.add(call);
}

static ncclResult_t submit(const NcclCall& call, Counter& calls) {
  return grouped(call.comm, [&] { return append(call, calls); });
}

extern "C" {

ncclResult_t ncclGetVersion(int* code) {
  *code = version;
  return ncclSuccess;
}

const char* ncclGetErrorString(ncclResult_t error) {
  return error == kRemoteError ? "remote process exited" : "an error of the double";
}

const char* ncclGetLastError(ncclComm_t) { return lastWarning; }

// Any thread may ask at any time, except where asking also joins a non-blocking call's thread.
ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t* state) {
  std::optional<Inside> inside;
  if (!registry.at(comm).isBlocking && version >= kBackgroundLaunch) inside.emplace(comm);
  *state = comm->state;
  if (*state == ncclSuccess) *state = comm->kernelError;
  return ncclSuccess;
}

ncclResult_t ncclCommCount(ncclComm_t comm, int* size) {
  const Inside inside(comm);
  *size = comm->size;
  return beginCall(counterNamed(__func__), comm);
}

ncclResult_t ncclCommUserRank(ncclComm_t comm, int* rank) {
  const Inside inside(comm);
  *rank = comm->rank;
  return beginCall(counterNamed(__func__), comm);
}

ncclResult_t ncclRedOpCreatePreMulSum(ncclRedOp_t* op, void* scalar, ncclDataType_t type,
                                      ncclScalarResidence_t residence, ncclComm_t comm) {
  const Inside inside(comm);
  if (const ncclResult_t error = beginCall(counterNamed(__func__), comm)) return error;
  if (residence != ncclScalarHostImmediate) violation("the scalar is not on the device");
  uint64_t factor = 0;
  std::memcpy(&factor, scalar, widthOf(type));
  comm->premulSums[*op = ncclRedOp_t{comm->nextOp++}] = {type, factor};
  count("premulSums");
  return ncclSuccess;
}

ncclResult_t ncclRedOpDestroy(ncclRedOp_t op, ncclComm_t comm) {
  const Inside inside(comm);
  if (const ncclResult_t error = beginCall(counterNamed(__func__), comm)) return error;
  count("premulSums", -1);
  return comm->premulSums.erase(op) ? ncclSuccess : ncclInvalidArgument;
}

ncclResult_t ncclGroupStart() {
  ++group.depth;
  return ncclSuccess;
}

ncclResult_t ncclGroupEnd() {
  if (group.depth == 0) return warn(kInvalidUsage, "not in a group call");
  return --group.depth > 0 ? ncclSuccess : std::exchange(group, {}).end();
}

}  // extern "C"

}  // namespace doubles
