// One call's work, as src/plan/program.ts encodes it, and how far it has got.
#pragma once

#include <span>
#include <vector>

#include "copy.h"
#include "launch.h"
#include "rendezvous.h"

namespace rankwise {

struct Join;

// A byte of one of a part's regions, which may not be allocated yet.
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

// What is launched as a whole: all of a collective, one transfer, or the copies to the rank itself.
struct Part {
  enum Kind { kCollective, kLoopback, kSend, kRecv, kEagerSend, kEagerRecv };

  Kind kind;
  int peer;
  size_t messageBytes;
  size_t scratchBytes;
  size_t pinnedBytes;
  // In the order in which they run.
  std::vector<CopyStep> hostReads;
  std::vector<CopyStep> before;
  std::vector<NcclStep> calls;
  std::vector<CopyStep> after;
  std::vector<CopyStep> hostWrites;

  // What an eager transfer carries through the control plane.
  std::string message;
  // Set at its launch.
  CUdeviceptr scratch = 0;
  CUdeviceptr pinned = 0;
};

struct Job : Batch {
  enum Region { kNowhere, kScratch, kPinned, kMessage, kFirstTensor };

  // Stands for the op that `factor` makes.
  static constexpr ncclRedOp_t kPremulSum{-1};

  explicit Job(const double* program);

  // Adds the next region. Work so far on a device memory's own stream comes before the job's.
  void addRegion(std::shared_ptr<Memory> memory);
  void addRegion(void* host) { tensors.push_back(reinterpret_cast<CUdeviceptr>(host)); }

  bool isCollective() const { return !parts.empty() && parts[0].kind == Part::kCollective; }

  uint32_t id = 0;
  // The bits of this rank's factor, in the type of the elements.
  uint64_t factor = 0;
  std::vector<Part> parts;
  std::vector<CUdeviceptr> tensors;
  std::vector<std::shared_ptr<Memory>> memories;
  std::vector<Event> prerequisites;
  // Null unless the call was given one.
  std::shared_ptr<Stream> stream;

  // The parts that its call still waits for.
  size_t unfinished = 0;
  // For transfers on a stream: the launch that has the stream wait for them.
  std::shared_ptr<Join> join;
};

struct JobPart {
  std::shared_ptr<Job> job;
  Part* part;

  CUdeviceptr address(Place place) const;
  Copy resolve(const CopyStep& step) const;
};

}  // namespace rankwise
