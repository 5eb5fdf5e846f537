// What the double of the CUDA driver offers the double of NCCL, beyond CUDA's own functions.
#pragma once

#include <atomic>
#include <cstdlib>
#include <functional>
#include <span>
#include <string>

#include "../../packages/nccl/native/abi.h"

namespace doubles {

using namespace rankwise;

// Each pretend GPU is an H100.
inline constexpr int kMostDevices = 8, kMultiprocessors = 132;

// Ends the process, for what is undefined behaviour on a real GPU.
[[noreturn]] void violation(const std::string& what);

inline int numberFromEnvironment(const char* name, int fallback) {
  const char* text = std::getenv(name);
  return text ? std::atoi(text) : fallback;
}

// A number that tests read. Where it counts a function's calls, they can make one of them fail.
struct Counter {
  std::atomic<long> value;
  std::atomic<long> failingCall;
  std::atomic<int> error;

  // Gives the error that a test has injected for this call, or 0.
  int countCall() { return ++value == failingCall ? error.load() : 0; }
};

// It is never freed, so a function that is timed looks it up once.
Counter& counterNamed(const std::string& name);
inline void count(const char* name, long amount = 1) { counterNamed(name).value += amount; }
inline int injected(const char* name) { return counterNamed(name).countCall(); }
// Counts a launch of NCCL's, and keeps the size of its first call, by which tests tell their order.
void recordLaunch(size_t bytes, int blocks);

// The host memory behind device or pinned memory, from `address` to the end of its allocation.
std::span<char> memoryFrom(CUdeviceptr address);
char* bytesAt(CUdeviceptr address, size_t bytes);

// -1 if the thread has no context.
int currentDevice();
// The stream itself, or the one that a default stream's handle means on this thread.
CUstream resolve(CUstream stream);
int deviceOf(CUstream stream);
// Blocks while the stream is full.
void enqueue(CUstream stream, std::function<void()> work);
// While NCCL's thread has a stream, no other may use it.
void setLaunching(CUstream stream, bool launching);
// Waits for the work so far on all streams, as freeing memory does.
void synchronizeDevice();

// The multiprocessors that a kernel holds while it runs or waits for a peer, one for each block.
// The kernel starts once any is free, and takes what it can get.
class ResidentBlocks {
 public:
  ResidentBlocks(int device, int blocks);
  ResidentBlocks(const ResidentBlocks&) = delete;
  ~ResidentBlocks();

 private:
  int device_, held_;
};

}  // namespace doubles
