// Decodes a job, and holds the memory that it works on.
#include "job.h"

#include <stdexcept>

namespace rankwise {
namespace {

class Reader {
 public:
  explicit Reader(std::span<const double> numbers) : numbers_(numbers) {}

  double number() {
    if (next_ == numbers_.size()) throw std::logic_error("a job's program ends early");
    return numbers_[next_++];
  }

  template <typename T>
  void read(T& field) {
    field = static_cast<T>(static_cast<int64_t>(number()));
  }

  void read(Place& place) { readAll(place.region, place.offset); }

  void read(NcclStep& step) {
    readAll(step.function, step.source, step.target, step.count, step.type, step.op, step.rank);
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

  void read(Part& part) {
    readAll(part.kind, part.peer, part.messageBytes, part.scratchBytes, part.pinnedBytes,
            part.hostReads, part.before, part.calls, part.after, part.hostWrites);
  }

  template <typename T>
  void read(std::vector<T>& list) {
    list.resize(static_cast<size_t>(number()));
    for (T& each : list) read(each);
  }

  template <typename... T>
  void readAll(T&... fields) {
    (read(fields), ...);
  }

 private:
  std::span<const double> numbers_;
  size_t next_ = 0;
};

}  // namespace

Job::Job(std::span<const double> program) {
  Reader reader(program);
  uint64_t factorHigh;
  reader.readAll(factor, factorHigh, parts);
  factor |= factorHigh << 32;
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
