// One call's work, as src/plan/program.ts encodes it, and how far it has got.
#pragma once

#include <atomic>
#include <deque>
#include <span>
#include <vector>

#include "copy.h"
#include "waiting.h"

namespace rankwise {

class Lane;

// A byte of one of a job's regions, which may not be allocated yet.
struct Place {
  size_t region;
  size_t offset;
};

struct CopyStep {
  Place source;
  Place target;
  Copy copy;
};

struct NcclStep {
  enum Function { kAllReduce, kReduce, kReduceScatter, kBroadcast, kAllGather, kSend, kRecv };

  Function function;
  Place source;
  Place target;
  size_t count;
  ncclDataType_t type;
  ncclRedOp_t op;
  // The root, or the peer.
  int rank;
};

// What a job does on one stream.
struct Part {
  // The stream of no communicator. Such a part comes first, and the others wait for it.
  static constexpr int kLocal = -1;

  int laneId;
  // How far along its lane the job is, in the numbering of src/control/ledger.ts.
  uint64_t mark;
  // An eager send goes on after its job has settled.
  bool awaited;
  std::vector<CopyStep> before;
  std::vector<NcclStep> calls;
  std::vector<CopyStep> after;

  Lane* lane = nullptr;
  std::optional<Event> end;
  std::atomic<bool> done = false;
};

struct Job {
  enum Region { kNowhere, kScratch, kPinned, kFirstTensor };
  enum class Outcome { kPending, kSucceeded, kFailed };

  // Stands for the op that `factor` makes.
  static constexpr ncclRedOp_t kPremulSum{-1};

  Job() = default;
  explicit Job(std::span<const double> program);

  // Adds the next region. Work so far on a device memory's own stream comes before the job's.
  void addRegion(std::shared_ptr<Memory> memory);
  void addRegion(void* host) { regions.push_back(reinterpret_cast<CUdeviceptr>(host)); }

  // Allocates its staging memory, and reads its host arrays.
  void stage(Device& device);
  // Lets go of memory and events, once no stream has work of this job's left.
  void release();

  CUdeviceptr address(Place place) const { return regions[place.region] + place.offset; }
  Copy resolve(const CopyStep& step) const;

  uint64_t id = 0;
  bool notifies = true;
  bool isCollective = false;
  uint64_t sequence = 0;
  double timeoutMs = 0;
  Clock::time_point submitted = Clock::now();
  // The bits of this rank's factor, in the type of the elements.
  uint64_t factor = 0;
  size_t scratchBytes = 0;
  size_t pinnedBytes = 0;
  std::vector<CopyStep> hostReads;
  std::deque<Part> parts;
  std::vector<CopyStep> hostWrites;

  std::vector<CUdeviceptr> regions = std::vector<CUdeviceptr>(kFirstTensor);
  std::vector<std::shared_ptr<Memory>> memories;
  std::vector<Event> prerequisites;
  std::optional<Allocator::Busy> busy;

  // The executor's own record.
  bool staged = false;
  bool launched = false;
  bool delivered = false;

  // Whether it has been reported as waiting long. The group's mutex guards it.
  bool reported = false;

  // Whether the other ranks are known to have made the same call.
  std::atomic<bool> approved = false;
  std::atomic<Outcome> outcome = Outcome::kPending;
};

}  // namespace rankwise
