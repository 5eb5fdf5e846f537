// A copy between two strided ranges, on the host or on a stream.
#pragma once

#include <cstdint>

#include "device.h"

namespace rankwise {

// The argument of the kernel in copy.ptx, which reads these fields by their offsets.
struct Copy {
  static constexpr size_t kMaxAxes = 16;

  // Strides are in bytes.
  struct Axis {
    uint64_t length;
    int64_t sourceStride;
    int64_t targetStride;
  };

  CUdeviceptr source;
  CUdeviceptr target;
  uint64_t count;
  // 16 for a pair: the sums of the low and of the high halves of 64-bit integers.
  uint64_t sourceWidth;
  uint64_t targetWidth;
  uint64_t isSigned;
  uint64_t divisor;
  uint64_t toBool;
  uint64_t axisCount;
  // Innermost first.
  Axis axes[kMaxAxes];

  // Elements keep their width and value.
  void runOnHost() const;
  void enqueue(const Device& device, CUstream stream) const;
};

static_assert(offsetof(Copy, axes) == 72 && sizeof(Copy) == 456);

}  // namespace rankwise
