// Descriptors that a forked child does not keep. One that does not go on to exec, such as a worker
// of PyTorch's DataLoader, would hold a dead rank's connections open, and so hide its death.
#pragma once

#include <functional>

#include "system/fd.h"

namespace rankwise {

/// `open` must not block. If it gives a negative number, the result is invalid and errno is its.
Fd open_unshared(const std::function<int()>& open);
/// For any descriptor.
void close_descriptor(int fd);

}  // namespace rankwise
