// The order of a job's work on a stream: prerequisites, copies in, NCCL's calls, copies out, an
// event.
#include "launch.h"

#include "comm.h"

namespace rankwise {
namespace {

void beginPart(const Device& device, const Job& job, const Part& part, CUstream stream) {
  for (const Event& event : job.prerequisites) event.holdBack(stream);
  for (const CopyStep& step : part.before) job.resolve(step).enqueue(device, stream);
}

void endPart(const Device& device, const Job& job, Part& part, CUstream stream) {
  for (const CopyStep& step : part.after) job.resolve(step).enqueue(device, stream);
  part.end.emplace(stream);
}

void callNccl(const Job& job, const NcclStep& step, ncclRedOp_t op, const Comm& comm) {
  const auto source = reinterpret_cast<const void*>(job.address(step.source));
  const auto target = reinterpret_cast<void*>(job.address(step.target));
  const ncclComm_t handle = comm.handle();
  const CUstream stream = comm.stream();
  const auto [count, type, rank] = std::tuple(step.count, step.type, step.rank);
  switch (step.function) {
    case NcclStep::kAllReduce:
      return CHECKED_ON_COMM(ncclAllReduce, source, target, count, type, op, handle, stream);
    case NcclStep::kReduce:
      return CHECKED_ON_COMM(ncclReduce, source, target, count, type, op, rank, handle, stream);
    case NcclStep::kReduceScatter:
      return CHECKED_ON_COMM(ncclReduceScatter, source, target, count, type, op, handle, stream);
    case NcclStep::kBroadcast:
      return CHECKED_ON_COMM(ncclBroadcast, source, target, count, type, rank, handle, stream);
    case NcclStep::kAllGather:
      return CHECKED_ON_COMM(ncclAllGather, source, target, count, type, handle, stream);
    case NcclStep::kSend:
      return CHECKED_ON_COMM(ncclSend, source, count, type, rank, handle, stream);
    case NcclStep::kRecv:
      return CHECKED_ON_COMM(ncclRecv, target, count, type, rank, handle, stream);
  }
}

void callAsGroup(Job& job, std::span<Part* const> parts, const std::atomic<bool>& stop) {
  std::vector<ncclComm_t> comms;
  for (const Part* part : parts) {
    if (!part->calls.empty()) comms.push_back(part->comm->handle());
  }
  if (comms.empty()) return;

  // Only collectives reduce, and they have one part, of one type and op.
  std::optional<ncclRedOp_t> premulSum;
  if (const auto& calls = parts[0]->calls; !calls.empty() && calls[0].op == Job::kPremulSum) {
    CHECKED_ON_COMM(ncclRedOpCreatePreMulSum, &premulSum.emplace(), &job.factor, calls[0].type,
                    ncclScalarHostImmediate, comms[0]);
  }

  CHECKED(nccl, ncclGroupStart);
  try {
    for (const Part* part : parts) {
      for (const NcclStep& step : part->calls) {
        callNccl(job, step, premulSum.value_or(step.op), *part->comm);
      }
    }
  } catch (...) {
    // After an error it launches nothing, and lets go of the communicators.
    nccl.ncclGroupEnd();
    throw;
  }
  CHECKED_ON_COMM(ncclGroupEnd);
  awaitNccl(comms, stop);
  if (premulSum) CHECKED_ON_COMM(ncclRedOpDestroy, *premulSum, comms[0]);
}

}  // namespace

void launchLocalPart(const Device& device, Job& job, Part& part, CUstream stream) {
  beginPart(device, job, part, stream);
  endPart(device, job, part, stream);
}

void launchOnComms(const Device& device, Job& job, const std::atomic<bool>& stop) {
  std::vector<Part*> parts;
  for (Part& part : job.parts) {
    if (!part.comm) continue;
    if (const Part& first = job.parts.front(); !first.comm)
      first.end->holdBack(part.comm->stream());
    beginPart(device, job, part, part.comm->stream());
    parts.push_back(&part);
  }
  callAsGroup(job, parts, stop);
  for (Part* part : parts) {
    endPart(device, job, *part, part->comm->stream());
    ++part->comm->inFlight;
  }
}

}  // namespace rankwise
