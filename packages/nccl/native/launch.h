// Puts a job's work on its streams.
#pragma once

#include "job.h"

namespace rankwise {

void launchLocalPart(const Device& device, Job& job, Part& part, CUstream stream);

// The NCCL calls of all the other parts form one NCCL group. Their comms must be ready.
void launchOnComms(const Device& device, Job& job, const std::atomic<bool>& stop);

}  // namespace rankwise
