// One call's work, as src/plan/program.ts encodes it, and how far it has got.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "copy.h"

namespace rankwise {

class Comm;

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

  int commId;
  // An eager send goes on after its job has been reported.
  bool awaited;
  std::vector<CopyStep> before;
  std::vector<NcclStep> calls;
  std::vector<CopyStep> after;

  Comm* comm = nullptr;
  std::optional<Event> end;
  bool done = false;
};

struct Job {
  enum Region { kNowhere, kScratch, kPinned, kFirstTensor };

  // Stands for the op that `factor` makes.
  static constexpr ncclRedOp_t kPremulSum{-1};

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

  uint32_t id = 0;
  bool isCollective = false;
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
  bool reported = false;
};

}  // namespace rankwise
