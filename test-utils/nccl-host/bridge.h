// What the library's two halves offer each other. One is compiled against NVIDIA's headers and
// stands in for CUDA; the other is compiled against the addon's abi.h and wraps NCCL.
#pragma once

#include <string>

namespace host {

// What NCCL is to call instead of the CUDA function of this name, or null.
void* standInFor(const std::string& name);

// NCCL has launched a kernel of that many blocks.
void kernelLaunched(void* stream, int blocks);

}  // namespace host
