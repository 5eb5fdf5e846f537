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

  void read(Part& part) { readAll(part.commId, part.awaited, part.before, part.calls, part.after); }

  template <template <typename...> typename List, typename T>
  void read(List<T>& list) {
    for (double left = number(); left > 0; --left) read(list.emplace_back());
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
  reader.readAll(isCollective, factor, factorHigh, scratchBytes, pinnedBytes, hostReads, parts,
                 hostWrites);
  factor |= factorHigh << 32;
}

void Job::addRegion(std::shared_ptr<Memory> memory) {
  if (memory->stream) {
    const Device::Scope scope(memory->device);
    prerequisites.emplace_back(*memory->stream);
  }
  regions.push_back(memory->address);
  memories.push_back(std::move(memory));
}

void Job::stage(Device& device) {
  const auto allocate = [&](Region region, Allocator::Kind kind, size_t bytes) {
    if (bytes == 0) return;
    regions[region] = memories.emplace_back(device.allocator().allocate(kind, bytes))->address;
  };
  allocate(kScratch, Allocator::kScratch, scratchBytes);
  allocate(kPinned, Allocator::kPinned, pinnedBytes);
  busy.emplace(device.allocator());
  for (const CopyStep& step : hostReads) resolve(step).runOnHost();
  staged = true;
}

void Job::release() {
  for (Part& part : parts) part.end.reset();
  prerequisites.clear();
  memories.clear();
  busy.reset();
}

Copy Job::resolve(const CopyStep& step) const {
  Copy copy = step.copy;
  copy.source = address(step.source);
  copy.target = address(step.target);
  return copy;
}

}  // namespace rankwise
