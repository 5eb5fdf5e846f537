// The order of a launch's work: reads of host arrays, copies in, NCCL's calls, copies out, and at
// its end the writes of host arrays.
#include "job_launch.h"

#include <utility>

namespace rankwise {
namespace {

// Copying more than this on the host would keep the caller, or other groups, waiting.
constexpr size_t kMostInlineHostBytes = 1 << 20;
// NCCL runs at least this many calls of a group in one kernel.
constexpr size_t kCallsPerKernel = 16;
// While a kernel runs, its communicator is asked for an error only this often.
constexpr unsigned kPollsPerCheck = 16;

void call(const JobPart& part, const NcclStep& step, ncclRedOp_t op, int rank, ncclComm_t comm,
          CUstream stream) {
  const auto source = reinterpret_cast<const void*>(part.address(step.source));
  const auto target = reinterpret_cast<void*>(part.address(step.target));
  const auto [count, type] = std::tuple(step.count, step.type);
  switch (step.function) {
    case NcclStep::kAllReduce:
      return CHECKED_ON_COMM(ncclAllReduce, source, target, count, type, op, comm, stream);
    case NcclStep::kReduce:
      return CHECKED_ON_COMM(ncclReduce, source, target, count, type, op, rank, comm, stream);
    case NcclStep::kReduceScatter:
      return CHECKED_ON_COMM(ncclReduceScatter, source, target, count, type, op, comm, stream);
    case NcclStep::kBroadcast:
      return CHECKED_ON_COMM(ncclBroadcast, source, target, count, type, rank, comm, stream);
    case NcclStep::kAllGather:
      return CHECKED_ON_COMM(ncclAllGather, source, target, count, type, comm, stream);
    case NcclStep::kSend:
      return CHECKED_ON_COMM(ncclSend, source, count, type, rank, comm, stream);
    case NcclStep::kRecv:
      return CHECKED_ON_COMM(ncclRecv, target, count, type, rank, comm, stream);
  }
}

}  // namespace

JobLaunch::JobLaunch(Owner& owner, std::shared_ptr<Stream> stream, Comm* comm,
                     std::vector<JobPart> parts)
    : Launch(&owner, std::move(stream)), comm_(comm), parts_(std::move(parts)) {
  size_t calls = 0;
  for (const auto& [job, part] : parts_) {
    scratchBytes_ += part->scratchBytes;
    pinnedBytes_ += part->pinnedBytes;
    entries += part->before.size() + part->after.size();
    needsStaging |= part->scratchBytes + part->pinnedBytes + part->messageBytes > 0;
    calls += part->calls.size();
  }
  // NCCL adds a wait and an event of its own.
  if (calls > 0) entries += 2 + calls / kCallsPerKernel;
}

void JobLaunch::orderAfterInputs(const std::shared_ptr<JobLaunch>& launch, Job& job) {
  for (const auto& memory : job.memories) launch->follow(memory->lastKernel);
  launch->prerequisites = std::move(job.prerequisites);
  launch->entries += launch->prerequisites.size();
  if (job.stream) job.stream->append(launch);
}

bool JobLaunch::mayBlock() const {
  return comm_ && (pinnedBytes_ > kMostInlineHostBytes || comm_->mayConnect(parts_));
}

void JobLaunch::begin() {
  if (comm_ && isSlow) comm_->noteConnected(parts_);
}

void JobLaunch::enqueue(CUstream handle) {
  Device& device = stream->device;
  for (const JobPart& each : parts_) {
    for (const CopyStep& step : each.part->hostReads) each.resolve(step).runOnHost();
    for (const CopyStep& step : each.part->before) each.resolve(step).enqueue(device, handle);
  }
  if (comm_ && !parts_[0].part->calls.empty()) callNccl(handle);
  for (const JobPart& each : parts_) {
    for (const CopyStep& step : each.part->after) each.resolve(step).enqueue(device, handle);
  }
}

bool JobLaunch::stage(bool mayWait) {
  const auto allocate = [&](auto& memory, Allocator::Kind kind, size_t bytes) {
    if (bytes > 0 && !memory) memory = stream->device.allocator().allocate(kind, bytes, mayWait);
    return bytes == 0 || memory;
  };
  if (!allocate(scratch_, Allocator::kScratch, scratchBytes_) ||
      !allocate(pinned_, Allocator::kPinned, pinnedBytes_)) {
    return false;
  }
  CUdeviceptr scratch = scratch_ ? scratch_->address : 0, pinned = pinned_ ? pinned_->address : 0;
  for (const auto& [job, part] : parts_) {
    part->scratch = std::exchange(scratch, scratch + part->scratchBytes);
    part->pinned = std::exchange(pinned, pinned + part->pinnedBytes);
    part->message.resize(part->messageBytes);
  }
  return true;
}

void JobLaunch::callNccl(CUstream handle) {
  NcclComm::Use comm(comm_->nccl());
  // Only collectives reduce, and they have one part, of one type and op.
  std::optional<ncclRedOp_t> premulSum;
  if (const NcclStep& first = parts_[0].part->calls[0]; first.op == Job::kPremulSum) {
    CHECKED_ON_COMM(ncclRedOpCreatePreMulSum, &premulSum.emplace(), &parts_[0].job->factor,
                    first.type, ncclScalarHostImmediate, comm);
  }

  CHECKED(nccl, ncclGroupStart);
  try {
    for (const JobPart& each : parts_) {
      for (const NcclStep& step : each.part->calls) {
        call(each, step, premulSum.value_or(step.op), comm_->rankOf(step.rank), comm, handle);
      }
    }
  } catch (...) {
    // After an error it launches nothing, and lets go of the communicator.
    nccl.ncclGroupEnd();
    throw;
  }
  CHECKED_ON_COMM(ncclGroupEnd);
  comm.complete();
  if (premulSum) CHECKED_ON_COMM(ncclRedOpDestroy, *premulSum, comm);
}

bool JobLaunch::poll(bool isReached) {
  if (!isReached && ++polls_ % kPollsPerCheck != 0) return false;
  // Asked after the stream, so that a kernel that ended because of an error never passes for a
  // result.
  if ((comm_ && !comm_->nccl().check()) || !isReached) return false;
  for (const JobPart& each : parts_) {
    for (const CopyStep& step : each.part->hostWrites) each.resolve(step).runOnHost();
  }
  return true;
}

void JobLaunch::retire(bool hasSucceeded) {
  scratch_.reset();
  pinned_.reset();
  const std::vector<JobPart> parts = std::move(parts_);
  if (const auto succeed = std::exchange(onSuccess, nullptr); succeed && hasSucceeded)
    succeed(parts);
}

}  // namespace rankwise
