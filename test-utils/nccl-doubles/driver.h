// What the double of the CUDA driver offers the double of NCCL, beyond CUDA's own functions.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "../../packages/nccl/native/abi.h"

namespace doubles {

using namespace rankwise;

// Ends the process, for what is undefined behaviour on a real GPU.
[[noreturn]] void violation(const std::string& what);

// Adds to a counter that tests read.
void count(const char* name, long amount = 1);
// Counts a call of `name`, and gives the error that a test has injected for it, or 0.
int injected(const char* name);

// The host memory behind device or pinned memory, from `address` to the end of its allocation.
std::span<char> memoryFrom(CUdeviceptr address);
char* bytesAt(CUdeviceptr address, size_t bytes);

// -1 if the thread has no context.
int currentDevice();
int deviceOf(CUstream stream);
void enqueue(CUstream stream, std::function<void()> work);
// While NCCL's thread has a stream, no other may use it.
void setLaunching(CUstream stream, bool launching);
// Waits for the work so far on all streams, as freeing memory does.
void synchronizeDevice();

}  // namespace doubles
