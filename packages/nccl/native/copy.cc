// Runs a copy as a plain memcpy where it is one, and element by element otherwise.
#include "copy.h"

#include <algorithm>
#include <cstring>

namespace rankwise {
namespace {

bool isDense(const Copy& copy, const Copy::Axis& axis) {
  const auto width = static_cast<int64_t>(copy.sourceWidth);
  return axis.sourceStride == width && axis.targetStride == width;
}

void walk(const Copy& copy, size_t depth, const char* source, char* target) {
  const Copy::Axis& axis = copy.axes[depth];
  if (depth == 0 && isDense(copy, axis)) {
    std::memcpy(target, source, axis.length * copy.sourceWidth);
    return;
  }
  for (int64_t i = 0; i < static_cast<int64_t>(axis.length); ++i) {
    const char* from = source + i * axis.sourceStride;
    char* to = target + i * axis.targetStride;
    if (depth > 0) {
      walk(copy, depth - 1, from, to);
    } else {
      std::memcpy(to, from, copy.sourceWidth);
    }
  }
}

}  // namespace

void Copy::runOnHost() const {
  walk(*this, axisCount - 1, reinterpret_cast<const char*>(source),
       reinterpret_cast<char*>(target));
}

void Copy::enqueue(const Device& device, CUstream stream) const {
  const bool converts = sourceWidth != targetWidth || divisor != 1 || toBool;
  if (!converts && axisCount == 1 && isDense(*this, axes[0])) {
    CHECKED(cuda, cuMemcpyAsync, target, source, count * sourceWidth, stream);
    return;
  }
  constexpr unsigned kThreads = 256;
  constexpr uint64_t kMaxBlocks = 4096;
  const auto blocks =
      static_cast<unsigned>(std::min((count + kThreads - 1) / kThreads, kMaxBlocks));
  void* arguments[] = {const_cast<Copy*>(this)};
  CHECKED(cuda, cuLaunchKernel, device.copyKernel(), blocks, 1, 1, kThreads, 1, 1, 0, stream,
          arguments, nullptr);
}

}  // namespace rankwise
