// Decodes a job, and holds the memory that it works on.
#include "job.h"

#include <stdexcept>

namespace rankwise {
namespace {

enum Step { kPart, kHostRead, kBefore, kCall, kAfter, kHostWrite };

class Reader {
 public:
  // The first number is how many there are.
  explicit Reader(const double* numbers)
      : next_(numbers + 1), end_(numbers + static_cast<size_t>(*numbers)) {}

  bool isAtEnd() const { return next_ == end_; }

  template <typename T>
  void read(T& field) {
    if (isAtEnd()) throw std::logic_error("a job's program ends early");
    field = static_cast<T>(static_cast<int64_t>(*next_++));
  }

  void read(Place& place) { readAll(place.region, place.offset); }

  void read(NcclStep& step) {
    readAll(step.source, step.target, step.count, step.function, step.type, step.op, step.rank);
  }

  void read(CopyStep& step) {
    Copy& copy = step.copy;
    readAll(step.source, step.target, copy.count, copy.sourceWidth, copy.targetWidth, copy.isSigned,
            copy.divisor, copy.toBool, copy.axisCount);
    if (copy.axisCount > Copy::kMaxAxes) throw std::logic_error("a copy has too many axes");
    for (Copy::Axis& axis : std::span(copy.axes, copy.axisCount)) {
      readAll(axis.length, axis.sourceStride, axis.targetStride);
    }
  }

  void readStep(std::vector<Part>& parts) {
    Step step;
    read(step);
    Part& part = step == kPart ? parts.emplace_back() : parts.at(parts.size() - 1);
    switch (step) {
      case kPart:
        return readAll(part.kind, part.peer, part.messageBytes, part.scratchBytes,
                       part.pinnedBytes);
      case kHostRead:
        return read(part.hostReads.emplace_back());
      case kBefore:
        return read(part.before.emplace_back());
      case kCall:
        return read(part.calls.emplace_back());
      case kAfter:
        return read(part.after.emplace_back());
      case kHostWrite:
        return read(part.hostWrites.emplace_back());
    }
  }

  template <typename... T>
  void readAll(T&... fields) {
    (read(fields), ...);
  }

 private:
  const double* next_;
  const double* const end_;
};

}  // namespace

Job::Job(const double* program) {
  Reader reader(program);
  uint64_t factorHigh;
  reader.readAll(factor, factorHigh);
  factor |= factorHigh << 32;
  while (!reader.isAtEnd()) reader.readStep(parts);
}

void Job::addRegion(std::shared_ptr<Memory> memory) {
  memory->addPrerequisite(prerequisites);
  tensors.push_back(memory->address);
  memories.push_back(std::move(memory));
}

CUdeviceptr JobPart::address(Place place) const {
  const CUdeviceptr own[] = {0, part->scratch, part->pinned,
                             reinterpret_cast<CUdeviceptr>(part->message.data())};
  const size_t region = place.region;
  return (region < Job::kFirstTensor ? own[region] : job->tensors[region - Job::kFirstTensor]) +
         place.offset;
}

Copy JobPart::resolve(const CopyStep& step) const {
  Copy copy = step.copy;
  copy.source = address(step.source);
  copy.target = address(step.target);
  return copy;
}

}  // namespace rankwise
