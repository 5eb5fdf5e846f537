// The functions of NCCL's double that make and end communicators.
#pragma once

#include <random>

#include "group.h"

namespace doubles {

// With no config, a child has its parent's.
inline ncclComm_t newComm(const ncclConfig_t* config, const ncclComm* parent = nullptr) {
  const auto orElse = [](int value, int fallback) {
    return value == ncclConfig_t::kUnset ? fallback : value;
  };
  const int blocking = config ? orElse(config->blocking, 1) : !parent || parent->isBlocking;
  const int inherited = parent && !config ? parent->channels : kDefaultChannels;
  const int maxCtas = config ? orElse(config->maxCTAs, inherited) : inherited;
  return registry.add(
      new ncclComm{.device = parent ? parent->device : currentDevice(),
                   .isBlocking = numberFromEnvironment("NCCL_COMM_BLOCKING", blocking) != 0,
                   .channels = std::min(maxCtas, kDefaultChannels)});
}

// Gives a child its place. `members` are the parent's ranks, and `name` is the same on all of them.
inline void place(ncclComm& child, const ncclComm& parent, const std::vector<int>& members,
                  const std::string& name) {
  child.rank = std::ranges::find(members, parent.rank) - members.begin();
  child.size = members.size();
  child.id = "nccl-double-" + std::to_string(std::hash<std::string>{}(parent.id + name));
}

// As in NCCL, the call is the parent's, and `made` is written as it ends, even on failure. A rank
// that is to have no child passes null.
inline ncclResult_t makeChild(ncclComm_t parent, ncclComm_t child, ncclComm_t* made,
                              std::function<void()> findPlace) {
  *made = nullptr;
  parent->child = child;
  if (child && parent->isAborted) child->network.abort();
  return group.add(parent, [=] {
    try {
      findPlace();
      if (child) child->start();
    } catch (const Interrupted&) {
      if (child && !child->isBlocking) child->state = kRemoteError;
      *made = child;
      throw;
    }
    parent->child = nullptr;
    *made = child;
    return ncclSuccess;
  });
}

// NCCL's split and shrink return ncclSuccess even while their parent is ncclInProgress.
template <typename Call>
ncclResult_t groupedOnParent(ncclComm_t parent, Call call) {
  const ncclResult_t result = grouped(parent, call);
  return result == ncclInProgress ? ncclSuccess : result;
}

inline void raiseAbortFlags(ncclComm& comm) {
  comm.isAborted = true;
  comm.network.abort();
  // NCCL keeps a pointer to the flag of a child that failed to start, and writes through it here.
  if (const ncclComm_t child = comm.child) {
    registry.at(child, "a child that failed to start was freed before its parent").network.abort();
  }
}

inline ncclResult_t revokeComm(ncclComm_t comm, int flags) {
  return grouped(comm, [&] {
    if (const int error = injected("ncclCommRevoke")) return warn(ncclResult_t{error}, "injected");
    if (flags || std::exchange(comm->isRevoked, true)) return ncclInvalidArgument;
    if (comm->state == ncclInProgress) violation("a communicator was used while ncclInProgress");
    comm->network.abort();
    joinJob(comm);
    return group.add(comm, [comm] {
      if (comm->lastKernel.valid()) comm->lastKernel.wait();
      return ncclSuccess;
    });
  });
}

inline ncclResult_t shrinkComm(ncclComm_t parent, int* excluded, int excludedCount,
                               ncclComm_t* made, ncclConfig_t* config, int flags) {
  return groupedOnParent(parent, [&] {
    const std::set<int> lost(excluded, excluded + excludedCount);
    if (lost.empty() || lost.contains(parent->rank)) return ncclInvalidArgument;
    if (const ncclResult_t error = ensureReady(parent)) return error;
    if (flags || !parent->isRevoked) violation("the double shrinks only what has been revoked");
    if (const int error = injected("ncclCommShrink")) return warn(ncclResult_t{error}, "injected");
    std::vector<int> survivors;
    std::string name = " without";
    for (int rank = 0; rank < parent->size; ++rank) {
      if (!lost.contains(rank)) survivors.push_back(rank);
    }
    for (const int rank : lost) name += " " + std::to_string(rank);
    const ncclComm_t child = newComm(config, parent);
    return makeChild(parent, child, made, [=] { place(*child, *parent, survivors, name); });
  });
}

extern "C" {

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  if (const int error = injected(__func__)) return ncclResult_t{error};
  std::random_device random;
  std::snprintf(id->internal, sizeof id->internal, "nccl-double-%x%x%x", random(), random(),
                random());
  return ncclSuccess;
}

// Like NCCL's, it refuses two ranks on one GPU unless their NCCL_HOSTID differs.
ncclResult_t ncclCommInitRankConfig(ncclComm_t* made, int size, ncclUniqueId id, int rank,
                                    ncclConfig_t* config) {
  *made = nullptr;
  if (const int error = injected(__func__)) return warn(ncclResult_t{error}, "injected");
  if (currentDevice() < 0) return warn(kCudaError, "no device is selected");
  if (config->magic != ncclConfig_t().magic || rank < 0 || rank >= size) return ncclInvalidArgument;
  const ncclComm_t comm = *made = newComm(config);
  comm->rank = rank;
  comm->size = size;
  comm->id = id.internal;
  const ncclResult_t failure{injected("ncclInitThread")};
  // NCCL's last step reads the communicator's state, which its thread may have set by then.
  if (failure && !comm->isBlocking && group.depth == 0) {
    return comm->state = warn(failure, "injected");
  }
  const char* host = std::getenv("NCCL_HOSTID");
  const size_t gpu = std::hash<std::string>{}(host ? host : "") + comm->device;
  return grouped(comm, [&] {
    return group.add(comm, [=] {
      if (failure) return warn(failure, "injected");
      comm->start();
      const std::vector<size_t> gpus = comm->swapWithAll(gpu);
      const bool areDistinct = std::set(gpus.begin(), gpus.end()).size() == gpus.size();
      return areDistinct ? ncclSuccess : warn(kInvalidUsage, "Duplicate GPU detected");
    });
  });
}

ncclResult_t ncclCommSplit(ncclComm_t parent, int color, int key, ncclComm_t* made,
                           ncclConfig_t* config) {
  struct Choice {
    int color, key;
  };
  return groupedOnParent(parent, [&] {
    if (const ncclResult_t error = beginCall(counterNamed("ncclCommSplit"), parent)) return error;
    if (parent->isRevoked) violation("the double splits nothing that has been revoked");
    const ncclComm_t child = color == NCCL_SPLIT_NOCOLOR ? nullptr : newComm(config, parent);
    const std::string name =
        " split " + std::to_string(++parent->splits) + " " + std::to_string(color);
    return makeChild(parent, child, made, [=] {
      const std::vector<Choice> choices = parent->swapWithAll(Choice{color, key});
      std::vector<int> members;
      for (int rank = 0; rank < parent->size; ++rank) {
        if (choices[rank].color == color) members.push_back(rank);
      }
      std::ranges::stable_sort(members, {}, [&](int rank) { return choices[rank].key; });
      if (child) place(*child, *parent, members, name);
    });
  });
}

ncclResult_t ncclCommAbort(ncclComm_t comm) {
  if (!comm) return ncclSuccess;
  count(__func__);
  const bool isDeferred = group.depth > 0 && version >= kGroupedAbort;
  const auto ensureVacant = [comm] {
    if (comm->occupant != std::thread::id()) {
      violation("a communicator was freed while a thread was inside it");
    }
  };
  if (registry.at(comm).isAborted) violation("a communicator was aborted twice");
  if (!isDeferred) ensureVacant();
  raiseAbortFlags(*comm);
  const auto reclaim = [comm, ensureVacant] {
    ensureVacant();
    joinJob(comm);
    synchronizeDevice();
    registry.destroy(comm);
  };
  isDeferred ? group.addAbort(reclaim) : reclaim();
  return ncclSuccess;
}

}  // extern "C"

EXPORT_IF(version >= kRevoke, ncclCommRevoke, revokeComm);
EXPORT_IF(version >= kShrink, ncclCommShrink, shrinkComm);

}  // namespace doubles
