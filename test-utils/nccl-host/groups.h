// Keeps the shadows in step with NCCL's groups, at whose end the real work happens.
#pragma once

#include "batches.h"
#include "real_nccl.h"

namespace host {

// What this thread's open group has been given.
struct Group {
  int depth = 0;
  bool hasCalls = false;
  std::vector<ShadowPtr> started, parents;
  std::vector<ncclComm_t> aborted;
};

inline thread_local Group group;

// A split or shrink has ended. A child that failed to start still exists, to be aborted.
inline ShadowPtr adoptChild(Shadow& parent, bool hasStarted) {
  const auto [shadow, handle] = std::exchange(parent.child, {});
  if (!shadow || !*handle) return nullptr;
  shadows.add(*handle, shadow);
  int rank, size;
  if (!hasStarted || real.ncclCommUserRank(*handle, &rank) || real.ncclCommCount(*handle, &size)) {
    return nullptr;
  }
  Shadow::join(shadow, rank, size);
  return shadow;
}

// Makes `call`, which ends the outermost group or is a call outside any.
template <typename Call>
ncclResult_t finishGroup(Call call) {
  Group ended = std::exchange(group, {});
  std::vector<ShadowPtr> freed;
  // Before NCCL frees them, or a new communicator could have the same address.
  for (const ncclComm_t comm : ended.aborted) {
    freed.push_back(shadows.of(comm));
    shadows.remove(comm);
  }
  const ncclResult_t result = call();
  for (const ShadowPtr& shadow : freed) {
    adoptChild(*shadow, false);
    batches.dropIf([&](const Batch& batch) { return batch.shadow == shadow; });
    count("communicators", -1);
  }
  if (result == ncclInProgress) {
    for (const ShadowPtr& parent : ended.parents) parent->awaitsChild = true;
    return result;
  }

  if (ended.hasCalls) {
    batches.dropIf([](const Batch& batch) { return batch.caller == std::this_thread::get_id(); });
  }
  for (const ShadowPtr& parent : ended.parents) {
    const ShadowPtr child = adoptChild(*parent, !result);
    if (child) ended.started.push_back(child);
  }
  // Otherwise a rank that leaves at once could keep the others' shadows from joining. The wait is
  // bounded, since a peer may be lost by now and nobody can abort a child that is not yet returned.
  for (const ShadowPtr& shadow : ended.started) {
    if (!result && !kernelsAreEmpty) shadow->hasJoined.wait_for(std::chrono::seconds(2));
  }
  return result;
}

// Makes a call that NCCL carries out at once, unless a group is open.
template <typename Call>
ncclResult_t inGroup(Call call) {
  return group.depth > 0 ? call() : finishGroup(call);
}

}  // namespace host
