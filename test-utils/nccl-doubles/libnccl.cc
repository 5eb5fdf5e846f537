// A strict double of libnccl.so.2, for non-blocking communicators. DOUBLE_NCCL_VERSION sets its
// version code. Like the real one, it refuses two ranks on one GPU unless NCCL_HOSTID differs.
#include <algorithm>
#include <random>
#include <utility>

#include "communicator.h"

using namespace doubles;

namespace {

struct Batch {
  CUstream stream;
  std::vector<Task> tasks;
};

// As in NCCL, a group is its thread's. As in older versions, so is the job that ends it.
thread_local int groupDepth = 0;
thread_local ncclResult_t groupError = ncclSuccess;
thread_local std::map<ncclComm_t, Batch> group;
thread_local std::shared_ptr<GroupJob> lastJob;

class Using {
 public:
  explicit Using(ncclComm_t comm) : comm_(comm) {
    if (comm->isInUse.exchange(true)) violation("two threads are in one communicator");
  }
  ~Using() { comm_->isInUse = false; }

 private:
  ncclComm_t comm_;
};

ncclResult_t warn(ncclResult_t error, const char* warning) {
  lastWarning = warning;
  return error;
}

ncclResult_t ensureReady(ncclComm_t comm) {
  if (comm->state == ncclInProgress) violation("a communicator was used while ncclInProgress");
  if (comm->job) std::exchange(comm->job, nullptr)->join();
  return comm->state ? comm->state : comm->kernelError;
}

// As in NCCL, a call's error stays with its communicator, like an asynchronous one.
ncclResult_t beginCall(const char* name, ncclComm_t comm) {
  if (const ncclResult_t error = ensureReady(comm)) return error;
  if (const int error = injected(name)) return comm->state = warn(ncclResult_t{error}, "injected");
  return ncclSuccess;
}

template <typename Work>
ncclResult_t inBackground(std::vector<ncclComm_t> comms, Work work) {
  if (lastJob && !lastJob->isJoined) violation("a thread began a call before its last was joined");
  lastJob = std::make_shared<GroupJob>();
  for (const ncclComm_t comm : comms) {
    comm->state = ncclInProgress;
    comm->job = lastJob;
  }
  lastJob->thread = std::thread([comms, work] {
    ncclResult_t result = kRemoteError;
    try {
      result = work();
    } catch (const Interrupted&) {
      lastWarning = "a connection was closed";
    }
    for (const ncclComm_t comm : comms) comm->state = result;
  });
  return ncclInProgress;
}

ncclResult_t launch(std::map<ncclComm_t, Batch> batches) {
  std::vector<ncclComm_t> comms;
  for (const auto& [comm, batch] : batches) {
    comms.push_back(comm);
    setLaunching(batch.stream, true);
  }
  count("launches");
  return inBackground(comms, [batches] {
    std::exception_ptr interruption;
    try {
      for (const auto& [comm, batch] : batches) comm->connectFor(batch.tasks);
    } catch (const Interrupted&) {
      interruption = std::current_exception();
    }
    for (const auto& [comm, batch] : batches) setLaunching(batch.stream, false);
    if (interruption) std::rethrow_exception(interruption);
    for (const auto& [comm, batch] : batches) {
      ++comm->kernels;
      enqueue(batch.stream, [comm, tasks = batch.tasks] {
        comm->runKernel(tasks);
        --comm->kernels;
      });
    }
    return ncclSuccess;
  });
}

ncclResult_t append(const char* name, Task task, ncclRedOp_t op, ncclComm_t comm, CUstream stream) {
  const Using guard(comm);
  if (const ncclResult_t error = beginCall(name, comm)) return error;
  if (comm->isRevoked) violation("a revoked communicator was given work");
  if (currentDevice() != comm->device || deviceOf(stream) != comm->device) {
    violation("a call is for another device than its communicator");
  }
  if (task.rank < 0 || task.rank >= comm->size) return warn(ncclInvalidArgument, "invalid rank");
  if (!task.isCollective() && task.rank == comm->rank) violation("the double has no send to self");
  task.reduction = {Reduction::Op(op)};
  if (op < 0 || op > 4) {
    const auto found = comm->premulSums.find(op);
    if (found == comm->premulSums.end() || found->second.first != task.type) {
      return warn(ncclInvalidArgument, "unknown reduction operation");
    }
    task.reduction = {Reduction::kPremulSum, found->second.second};
  }
  if (task.bytes == 0) return ncclSuccess;
  task.checkBuffers(comm->rank, comm->size);
  Batch& batch = group.try_emplace(comm, Batch{stream, {}}).first->second;
  if (batch.stream != stream) violation("the double takes one stream per communicator and group");
  batch.tasks.push_back(task);
  return ncclSuccess;
}

}  // namespace

extern "C" {

#define X(name, ...) std::type_identity_t<__VA_ARGS__> name;
RANKWISE_NCCL_FUNCTIONS(X)
RANKWISE_OPTIONAL_NCCL_FUNCTIONS(X)
#undef X

ncclResult_t ncclGetVersion(int* version) {
  const char* chosen = std::getenv("DOUBLE_NCCL_VERSION");
  *version = chosen ? std::atoi(chosen) : 23203;
  return ncclSuccess;
}

const char* ncclGetErrorString(ncclResult_t error) {
  return error == kRemoteError ? "remote process exited" : "an error of the double";
}

const char* ncclGetLastError(ncclComm_t) { return lastWarning; }

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  if (const int error = injected(__func__)) return ncclResult_t{error};
  std::random_device random;
  std::snprintf(id->internal, sizeof id->internal, "nccl-double-%x%x%x", random(), random(),
                random());
  return ncclSuccess;
}

ncclResult_t ncclCommInitRankConfig(ncclComm_t* made, int size, ncclUniqueId id, int rank,
                                    ncclConfig_t* config) {
  *made = nullptr;
  if (const int error = injected(__func__)) return warn(ncclResult_t{error}, "injected");
  if (currentDevice() < 0) return warn(kCudaError, "no device is selected");
  if (config->magic != 0xcafebeef || rank < 0 || rank >= size) return ncclInvalidArgument;
  if (config->blocking != 0) violation("a blocking communicator cannot be aborted safely");
  count("communicators");
  const ncclComm_t comm = *made =
      new ncclComm{.rank = rank, .size = size, .device = currentDevice(), .id = id.internal};
  // NCCL's last step reads the communicator's state, which its thread may have set by then.
  if (const int error = injected("ncclInitThread")) {
    return comm->state = warn(ncclResult_t{error}, "injected");
  }
  const char* host = std::getenv("NCCL_HOSTID");
  const int gpu = std::hash<std::string>{}(host ? host : "") + comm->device;
  return inBackground({comm}, [comm, gpu] {
    comm->network.join(comm->id, comm->rank, comm->size);
    const std::vector<int> gpus = comm->swapWithAll(gpu);
    const bool areDistinct = std::set(gpus.begin(), gpus.end()).size() == gpus.size();
    return areDistinct ? ncclSuccess : warn(kInvalidUsage, "Duplicate GPU detected");
  });
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t* state) {
  const Using guard(comm);
  *state = comm->state;
  if (*state == ncclSuccess) *state = comm->kernelError;
  return ncclSuccess;
}

ncclResult_t ncclCommCount(ncclComm_t comm, int* size) {
  const Using guard(comm);
  *size = comm->size;
  return beginCall(__func__, comm);
}

ncclResult_t ncclCommRevoke(ncclComm_t comm, int flags) {
  const Using guard(comm);
  if (const int error = injected(__func__)) return warn(ncclResult_t{error}, "injected");
  if (flags || std::exchange(comm->isRevoked, true)) return ncclInvalidArgument;
  comm->network.abort();
  ensureReady(comm);
  return inBackground({comm}, [comm] {
    while (comm->kernels > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return ncclSuccess;
  });
}

// As in NCCL, it is the parent that is in progress, and `made` is written later, even on failure.
ncclResult_t ncclCommShrink(ncclComm_t parent, int* excluded, int excludedCount, ncclComm_t* made,
                            ncclConfig_t* config, int flags) {
  const Using guard(parent);
  const std::set<int> lost(excluded, excluded + excludedCount);
  if (lost.empty() || lost.contains(parent->rank)) return ncclInvalidArgument;
  if (const ncclResult_t error = ensureReady(parent)) return error;
  if (flags || !parent->isRevoked) violation("the double shrinks only what has been revoked");
  if (config->blocking != 0) violation("a blocking communicator cannot be aborted safely");
  if (const int error = injected(__func__)) return warn(ncclResult_t{error}, "injected");
  count("communicators");
  std::string name = parent->id;
  for (const int rank : lost) name += " " + std::to_string(rank);
  const int lostBelow = std::distance(lost.begin(), lost.lower_bound(parent->rank));
  const ncclComm_t comm = parent->child =
      new ncclComm{.rank = parent->rank - lostBelow,
                   .size = parent->size - excludedCount,
                   .device = parent->device,
                   .id = "nccl-double-" + std::to_string(std::hash<std::string>{}(name))};
  *made = nullptr;
  return inBackground({parent}, [parent, comm, made] {
    ncclResult_t result = ncclSuccess;
    try {
      comm->network.join(comm->id, comm->rank, comm->size);
      parent->child = nullptr;
    } catch (const Interrupted&) {
      result = kRemoteError;
    }
    *made = comm;
    return comm->state = result;
  });
}

ncclResult_t ncclCommAbort(ncclComm_t comm) {
  {
    const Using guard(comm);
    comm->network.abort();
    if (const ncclComm_t child = comm->child) child->network.abort();
    if (comm->job) comm->job->join();
    synchronizeDevice();
  }
  delete comm;
  count("communicators", -1);
  return ncclSuccess;
}

ncclResult_t ncclRedOpCreatePreMulSum(ncclRedOp_t* op, void* scalar, ncclDataType_t type,
                                      ncclScalarResidence_t residence, ncclComm_t comm) {
  const Using guard(comm);
  if (const ncclResult_t error = beginCall(__func__, comm)) return error;
  if (residence != ncclScalarHostImmediate) violation("the scalar is not on the device");
  uint64_t factor = 0;
  std::memcpy(&factor, scalar, widthOf(type));
  comm->premulSums[*op = ncclRedOp_t{comm->nextOp++}] = {type, factor};
  count("premulSums");
  return ncclSuccess;
}

ncclResult_t ncclRedOpDestroy(ncclRedOp_t op, ncclComm_t comm) {
  const Using guard(comm);
  if (const ncclResult_t error = beginCall(__func__, comm)) return error;
  count("premulSums", -1);
  return comm->premulSums.erase(op) ? ncclSuccess : ncclInvalidArgument;
}

ncclResult_t ncclGroupStart() {
  ++groupDepth;
  return ncclSuccess;
}

ncclResult_t ncclGroupEnd() {
  if (groupDepth == 0) return warn(kInvalidUsage, "not in a group call");
  if (--groupDepth > 0) return ncclSuccess;
  auto batches = std::exchange(group, {});
  if (const ncclResult_t error = std::exchange(groupError, ncclSuccess)) return error;
  return batches.empty() ? ncclSuccess : launch(std::move(batches));
}

// A call outside a group is a group of its own.
#define CALL(kind, source, target, op, rank)                                        \
  ncclGroupStart();                                                                 \
  const Task task{Task::kind,                                                       \
                  CUdeviceptr(source),                                              \
                  CUdeviceptr(target),                                              \
                  count * widthOf(type),                                            \
                  type,                                                             \
                  {},                                                               \
                  rank};                                                            \
  const ncclResult_t error = append(__func__, task, ncclRedOp_t(op), comm, stream); \
  if (error) groupError = error;                                                    \
  const ncclResult_t ended = ncclGroupEnd();                                        \
  return error ? error : ended

ncclResult_t ncclAllReduce(const void* source, void* target, size_t count, ncclDataType_t type,
                           ncclRedOp_t op, ncclComm_t comm, CUstream stream) {
  CALL(kAllReduce, source, target, op, 0);
}

ncclResult_t ncclReduce(const void* source, void* target, size_t count, ncclDataType_t type,
                        ncclRedOp_t op, int root, ncclComm_t comm, CUstream stream) {
  CALL(kReduce, source, target, op, root);
}

ncclResult_t ncclReduceScatter(const void* source, void* target, size_t count, ncclDataType_t type,
                               ncclRedOp_t op, ncclComm_t comm, CUstream stream) {
  CALL(kReduceScatter, source, target, op, 0);
}

ncclResult_t ncclBroadcast(const void* source, void* target, size_t count, ncclDataType_t type,
                           int root, ncclComm_t comm, CUstream stream) {
  CALL(kBroadcast, source, target, 0, root);
}

ncclResult_t ncclAllGather(const void* source, void* target, size_t count, ncclDataType_t type,
                           ncclComm_t comm, CUstream stream) {
  CALL(kAllGather, source, target, 0, 0);
}

ncclResult_t ncclSend(const void* source, size_t count, ncclDataType_t type, int peer,
                      ncclComm_t comm, CUstream stream) {
  CALL(kSend, source, 0, 0, peer);
}

ncclResult_t ncclRecv(void* target, size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      CUstream stream) {
  CALL(kRecv, 0, target, 0, peer);
}

}  // extern "C"
