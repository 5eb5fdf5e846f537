// The pretend GPU: memory that the host cannot address, and streams that are threads.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <thread>
#include <utility>
#include <vector>

#include "driver.h"

namespace doubles {

// How many pieces of work one stream has finished. Events and waits outlive the stream.
using Progress = std::shared_ptr<uint64_t>;

struct Point {
  Progress progress = std::make_shared<uint64_t>(0);
  uint64_t position = 0;

  bool isReached() const { return *progress >= position; }
};

}  // namespace doubles

namespace rankwise {

struct CUctx_st {
  int device;
};

struct CUstream_st {
  int device;
  doubles::Point end;
  std::deque<std::function<void()>> work;
  std::condition_variable hasWork;
  std::thread thread;
  bool launching = false;
  bool destroyed = false;
};

struct CUevent_st {
  int device;
  doubles::Point point;
};

}  // namespace rankwise

namespace doubles {

struct Allocation {
  enum Kind { kDevice, kPinned, kManaged } kind;
  int device;
  std::span<char> bytes;
};

struct Device {
  size_t usedBytes = 0;
  int freeMultiprocessors = kMultiprocessors;
  CUstream legacyStream = nullptr;
};

// Never destroyed, since streams run until the process is gone.
struct State {
  std::mutex mutex;
  std::condition_variable progressed;
  std::map<CUdeviceptr, Allocation> allocations;
  CUdeviceptr nextAddress = 0x4000'0000'0000;
  std::set<CUstream> streams;
  Device devices[kMostDevices];
  std::vector<size_t> launchedBytes;
}& state = *new State;

using Lock = std::unique_lock<std::mutex>;

thread_local std::vector<CUcontext> contextStack;

void violation(const std::string& what) {
  std::fprintf(stderr, "VIOLATION of CUDA's or NCCL's rules: %s\n", what.c_str());
  std::abort();
}

Counter& counterNamed(const std::string& name) {
  static std::mutex mutex;
  static auto& counters = *new std::map<std::string, Counter>;
  const Lock lock(mutex);
  return counters[name];
}

void recordLaunch(size_t bytes, int blocks) {
  static Counter &launches = counterNamed("launches"), &ctas = counterNamed("ctas");
  const Lock lock(state.mutex);
  state.launchedBytes.push_back(bytes);
  ctas.value += blocks;
  ++launches.value;
}

// With the mutex held.
const std::pair<const CUdeviceptr, Allocation>* allocationAt(CUdeviceptr address) {
  auto found = state.allocations.upper_bound(address);
  if (found == state.allocations.begin()) return nullptr;
  --found;
  return address < found->first + found->second.bytes.size() ? &*found : nullptr;
}

std::span<char> memoryFrom(CUdeviceptr address) {
  const Lock lock(state.mutex);
  const auto* found = allocationAt(address);
  if (!found) violation("the device used memory that is freed, pageable or not there");
  return found->second.bytes.subspan(address - found->first);
}

char* bytesAt(CUdeviceptr address, size_t bytes) {
  const std::span<char> memory = memoryFrom(address);
  if (memory.size() < bytes) violation("the device went past the end of an allocation");
  return memory.data();
}

bool reserve(int device, size_t bytes) {
  static const size_t capacity = size_t(numberFromEnvironment("DOUBLE_GPU_MIB", 8192)) << 20;
  const Lock lock(state.mutex);
  size_t& used = state.devices[device].usedBytes;
  if (bytes > capacity - used) return false;
  used += bytes;
  return true;
}

// Gives 0 if the device has no room.
CUdeviceptr allocate(Allocation::Kind kind, int device, size_t bytes) {
  if (kind == Allocation::kDevice && !reserve(device, bytes)) return 0;
  char* data = static_cast<char*>(std::memset(std::malloc(bytes), 0xcd, bytes));
  count(kind == Allocation::kPinned ? "pinnedBytes" : "deviceBytes", bytes);
  const Lock lock(state.mutex);
  const auto address =
      kind == Allocation::kPinned ? reinterpret_cast<CUdeviceptr>(data) : state.nextAddress;
  state.nextAddress += (bytes / 512 + 2) * 512;
  state.allocations[address] = {kind, device, {data, bytes}};
  return address;
}

void release(Allocation::Kind kind, CUdeviceptr address) {
  synchronizeDevice();
  const Lock lock(state.mutex);
  const auto entry = state.allocations.extract(address);
  if (!entry || entry.mapped().kind != kind) violation("that is not memory to free");
  const std::span<char> bytes = entry.mapped().bytes;
  if (kind == Allocation::kDevice) state.devices[entry.mapped().device].usedBytes -= bytes.size();
  count(kind == Allocation::kPinned ? "pinnedBytes" : "deviceBytes", -bytes.size());
  std::free(bytes.data());
}

int currentDevice() { return contextStack.empty() ? -1 : contextStack.back()->device; }

// The thread owns its stream, which finishes its work even after cuStreamDestroy.
void serve(std::unique_ptr<CUstream_st> stream) {
  for (Lock lock(state.mutex);;) {
    stream->hasWork.wait(lock, [&] { return stream->destroyed || !stream->work.empty(); });
    if (stream->work.empty()) return void(state.streams.erase(stream.get()));
    auto work = std::move(stream->work.front());
    stream->work.pop_front();
    lock.unlock();
    std::exchange(work, nullptr)();
    lock.lock();
    ++*stream->end.progress;
    state.progressed.notify_all();
  }
}

// With the mutex held.
CUstream startStream(int device) {
  const CUstream stream = *state.streams.insert(new CUstream_st{.device = device}).first;
  stream->thread = std::thread(serve, std::unique_ptr<CUstream_st>(stream));
  return stream;
}

CUstream createStream(int device) {
  const Lock lock(state.mutex);
  return startStream(device);
}

// Handles 0 and 1 are the current device's legacy stream, and 2 is the calling thread's own.
constexpr uintptr_t kPerThreadStream = 2;

bool isDefault(CUstream stream) { return reinterpret_cast<uintptr_t>(stream) <= kPerThreadStream; }

// With the mutex held. Unlike CUDA's, the default streams do not wait for each other.
CUstream defaultStream(CUstream handle) {
  thread_local CUstream perThread[kMostDevices];
  const int device = currentDevice();
  if (device < 0) violation("a default stream was used with no context");
  const bool isPerThread = reinterpret_cast<uintptr_t>(handle) == kPerThreadStream;
  CUstream& stream = isPerThread ? perThread[device] : state.devices[device].legacyStream;
  if (!stream) stream = startStream(device);
  return stream;
}

// With the mutex held.
bool exists(CUstream stream) { return state.streams.contains(stream) && !stream->destroyed; }

// With the mutex held.
CUstream_st& usable(CUstream stream) {
  if (isDefault(stream)) stream = defaultStream(stream);
  if (!exists(stream)) violation("that is not a stream");
  if (stream->launching) violation("a stream was used while NCCL's call was ncclInProgress");
  return *stream;
}

CUstream resolve(CUstream stream) {
  const Lock lock(state.mutex);
  return &usable(stream);
}

int deviceOf(CUstream stream) { return resolve(stream)->device; }

void enqueue(CUstream handle, std::function<void()> work) {
  constexpr size_t kQueueEntries = 1024;
  Lock lock(state.mutex);
  CUstream_st& stream = usable(handle);
  state.progressed.wait(lock, [&] { return stream.work.size() < kQueueEntries; });
  stream.work.push_back(std::move(work));
  ++stream.end.position;
  stream.hasWork.notify_one();
}

void setLaunching(CUstream stream, bool launching) {
  const Lock lock(state.mutex);
  stream->launching = launching;
}

void await(const Point& point) {
  Lock lock(state.mutex);
  state.progressed.wait(lock, [&] { return point.isReached(); });
}

void synchronizeDevice() {
  std::vector<Point> ends;
  {
    const Lock lock(state.mutex);
    for (const CUstream stream : state.streams) ends.push_back(stream->end);
  }
  for (const Point& end : ends) await(end);
}

ResidentBlocks::ResidentBlocks(int device, int blocks) : device_(device) {
  Lock lock(state.mutex);
  int& available = state.devices[device].freeMultiprocessors;
  state.progressed.wait(lock, [&] { return available > 0; });
  held_ = std::min(blocks, available);
  available -= held_;
}

// The stream's thread wakes the waiters, as the kernel ends.
ResidentBlocks::~ResidentBlocks() {
  const Lock lock(state.mutex);
  state.devices[device_].freeMultiprocessors += held_;
}

}  // namespace doubles
