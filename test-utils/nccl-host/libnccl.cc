// A libnccl.so.2 that passes each call to NVIDIA's library, and lets a shadow move its data.
#include "calls.h"
#include "groups.h"

using namespace host;

namespace {

ncclResult_t forward(const NcclCall& call) {
  const auto& [task, op, comm, stream] = call;
  const auto* source = reinterpret_cast<const void*>(task.source);
  auto* target = reinterpret_cast<void*>(task.target);
  const size_t count = task.bytes / widthOf(task.type);
  const auto [type, rank] = std::pair(task.type, task.rank);
  switch (task.kind) {
    case Task::kAllReduce:
      return real.ncclAllReduce(source, target, count, type, op, comm, stream);
    case Task::kReduce:
      return real.ncclReduce(source, target, count, type, op, rank, comm, stream);
    case Task::kReduceScatter:
      return real.ncclReduceScatter(source, target, count, type, op, comm, stream);
    case Task::kBroadcast:
      return real.ncclBroadcast(source, target, count, type, rank, comm, stream);
    case Task::kAllGather:
      return real.ncclAllGather(source, target, count, type, comm, stream);
    case Task::kSend:
      return real.ncclSend(source, count, type, rank, comm, stream);
    case Task::kRecv:
      return real.ncclRecv(target, count, type, rank, comm, stream);
  }
  violation("that is no kind of call");
}

void addToBatch(const NcclCall& call) {
  const ShadowPtr shadow = shadows.of(call.comm);
  Task task = call.task;
  task.reduction = call.hasBuiltInOp() ? Reduction{Reduction::Op(call.op)}
                                       : Reduction{Reduction::kPremulSum, shadow->factors[call.op]};
  if (shadow->size == 1) {
    // NCCL carries out each such call as it is made, and most as a copy, with no launch.
    batches.dropIf([&](const Batch& batch) { return batch.shadow == shadow; });
    dropTailAsOneRankKernel(task, real.version);
  }
  batches.add(shadow, call.stream, task);
  group.hasCalls = true;
}

// `name` tells apart the children that one call makes.
template <typename Call>
ncclResult_t makeChild(ncclComm_t comm, ncclComm_t* made, const std::string& name, Call call) {
  const ShadowPtr parent = shadows.of(comm);
  *made = nullptr;
  parent->child = {Shadow::named(parent->name + name), made};
  // In a group, whose end tells whether the child is still in progress. The call itself does not.
  ncclGroupStart();
  group.parents.push_back(parent);
  const ncclResult_t error = call();
  const ncclResult_t ended = ncclGroupEnd();
  return error || ended == ncclInProgress ? error : ended;
}

ncclResult_t revokeComm(ncclComm_t comm, int flags) {
  if (const int error = injected("ncclCommRevoke")) return ncclResult_t{error};
  shadows.of(comm)->network.abort();
  return real.ncclCommRevoke(comm, flags);
}

ncclResult_t shrinkComm(ncclComm_t parent, int* excluded, int excludedCount, ncclComm_t* made,
                        ncclConfig_t* config, int flags) {
  if (const int error = injected("ncclCommShrink")) return ncclResult_t{error};
  return makeChild(parent, made, " shrunk", [&] {
    return real.ncclCommShrink(parent, excluded, excludedCount, made, config, flags);
  });
}

// threads.cc is preloaded, and so cannot look its counter up.
[[gnu::constructor]] void countThreads() {
  using Count = std::atomic<std::atomic<long>*>;
  if (auto* count = static_cast<Count*>(dlsym(RTLD_DEFAULT, "rankwiseThreadCount"))) {
    *count = &counterNamed("threads").value;
  }
}

}  // namespace

void host::kernelLaunched(void* handle, int blocks) {
  const auto stream = static_cast<CUstream>(handle);
  std::optional<Batch> batch = kernelsAreEmpty ? std::nullopt : batches.take(stream);
  recordLaunch(batch ? batch->tasks.front().bytes : 0, blocks);
  if (!batch) return;
  enqueue(stream, [batch = std::move(*batch), blocks, device = deviceOf(stream)] {
    const ResidentBlocks resident(device, blocks);
    batch.shadow->runKernel(batch.tasks);
  });
}

namespace doubles {

static ncclResult_t submit(const NcclCall& call, Counter& calls) {
  if (const int error = calls.countCall()) return ncclResult_t{error};
  if (kernelsAreEmpty || call.task.bytes == 0) return forward(call);
  addToBatch(call);
  return inGroup([&] { return forward(call); });
}

extern "C" {

ncclResult_t ncclGetVersion(int* version) { return real.ncclGetVersion(version); }

const char* ncclGetErrorString(ncclResult_t error) { return real.ncclGetErrorString(error); }

const char* ncclGetLastError(ncclComm_t comm) { return real.ncclGetLastError(comm); }

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  if (const int error = injected(__func__)) return ncclResult_t{error};
  return real.ncclGetUniqueId(id);
}

ncclResult_t ncclCommInitRankConfig(ncclComm_t* made, int size, ncclUniqueId id, int rank,
                                    ncclConfig_t* config) {
  *made = nullptr;
  if (const int error = injected(__func__)) return ncclResult_t{error};
  // In a group, so that the shadow exists before NCCL waits for the other ranks.
  ncclGroupStart();
  const ncclResult_t error = real.ncclCommInitRankConfig(made, size, id, rank, config);
  if (*made) {
    const ShadowPtr shadow = Shadow::named({id.internal, sizeof id.internal});
    shadows.add(*made, shadow);
    Shadow::join(shadow, rank, size);
    group.started.push_back(shadow);
  }
  const ncclResult_t ended = ncclGroupEnd();
  return error ? error : ended;
}

ncclResult_t ncclCommSplit(ncclComm_t parent, int color, int key, ncclComm_t* made,
                           ncclConfig_t* config) {
  if (const int error = injected(__func__)) return ncclResult_t{error};
  const std::string name =
      " split " + std::to_string(++shadows.of(parent)->splits) + " " + std::to_string(color);
  return makeChild(parent, made, name,
                   [&] { return real.ncclCommSplit(parent, color, key, made, config); });
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t* state) {
  if (const ncclResult_t error = real.ncclCommGetAsyncError(comm, state)) return error;
  if (*state == ncclInProgress) return ncclSuccess;
  const ShadowPtr shadow = shadows.of(comm);
  if (shadow->awaitsChild.exchange(false)) adoptChild(*shadow, *state == ncclSuccess);
  if (*state == ncclSuccess) *state = shadow->kernelError;
  return ncclSuccess;
}

ncclResult_t ncclCommCount(ncclComm_t comm, int* size) { return real.ncclCommCount(comm, size); }

ncclResult_t ncclCommUserRank(ncclComm_t comm, int* rank) {
  return real.ncclCommUserRank(comm, rank);
}

ncclResult_t ncclCommAbort(ncclComm_t comm) {
  if (!comm) return ncclSuccess;
  count(__func__);
  shadows.of(comm)->network.abort();
  group.aborted.push_back(comm);
  return inGroup([&] { return real.ncclCommAbort(comm); });
}

ncclResult_t ncclRedOpCreatePreMulSum(ncclRedOp_t* op, void* scalar, ncclDataType_t type,
                                      ncclScalarResidence_t residence, ncclComm_t comm) {
  if (const int error = injected(__func__)) return ncclResult_t{error};
  if (const ncclResult_t error = real.ncclRedOpCreatePreMulSum(op, scalar, type, residence, comm))
    return error;
  std::memcpy(&shadows.of(comm)->factors[*op], scalar, widthOf(type));
  count("premulSums");
  return ncclSuccess;
}

ncclResult_t ncclRedOpDestroy(ncclRedOp_t op, ncclComm_t comm) {
  if (const int error = injected(__func__)) return ncclResult_t{error};
  count("premulSums", -1);
  return real.ncclRedOpDestroy(op, comm);
}

ncclResult_t ncclGroupStart() {
  ++group.depth;
  return real.ncclGroupStart();
}

ncclResult_t ncclGroupEnd() {
  if (group.depth > 0) --group.depth;
  return inGroup(real.ncclGroupEnd);
}

}  // extern "C"

EXPORT_IF(real.ncclCommRevoke, ncclCommRevoke, revokeComm);
EXPORT_IF(real.ncclCommShrink, ncclCommShrink, shrinkComm);

}  // namespace doubles
