// The pretend GPU: memory that the host cannot address, and streams that are threads.
#pragma once

#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <thread>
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

struct Injection {
  long call;
  int error;
};

// Never destroyed, since streams run until the process is gone.
struct State {
  std::mutex mutex;
  std::condition_variable progressed;
  std::map<CUdeviceptr, Allocation> allocations;
  CUdeviceptr nextAddress = 0x4000'0000'0000;
  std::set<CUstream> streams;
  std::map<std::string, long> counters;
  std::map<std::string, Injection> injections;
}& state = *new State;

using Lock = std::unique_lock<std::mutex>;

thread_local std::vector<CUcontext> contextStack;

void violation(const std::string& what) {
  std::fprintf(stderr, "VIOLATION of CUDA's or NCCL's rules: %s\n", what.c_str());
  std::abort();
}

void count(const char* name, long amount) {
  const Lock lock(state.mutex);
  state.counters[name] += amount;
}

int injected(const char* name) {
  const Lock lock(state.mutex);
  const long call = ++state.counters[name];
  const auto found = state.injections.find(name);
  return found != state.injections.end() && found->second.call == call ? found->second.error : 0;
}

// With the mutex held.
const std::pair<const CUdeviceptr, Allocation>* allocationAt(CUdeviceptr address) {
  auto found = state.allocations.upper_bound(address);
  if (found-- == state.allocations.begin()) return nullptr;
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

CUdeviceptr allocate(Allocation::Kind kind, int device, size_t bytes) {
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
  state.counters[kind == Allocation::kPinned ? "pinnedBytes" : "deviceBytes"] -= bytes.size();
  std::free(bytes.data());
}

int currentDevice() { return contextStack.empty() ? -1 : contextStack.back()->device; }

void serve(CUstream stream) {
  for (Lock lock(state.mutex);;) {
    stream->hasWork.wait(lock, [&] { return stream->destroyed || !stream->work.empty(); });
    if (stream->work.empty()) return void(state.streams.erase(stream));
    auto work = std::move(stream->work.front());
    stream->work.pop_front();
    lock.unlock();
    std::exchange(work, nullptr)();
    lock.lock();
    ++*stream->end.progress;
    state.progressed.notify_all();
  }
}

CUstream createStream(int device) {
  const Lock lock(state.mutex);
  const CUstream stream = *state.streams.insert(new CUstream_st{.device = device}).first;
  stream->thread = std::thread(serve, stream);
  return stream;
}

// With the mutex held.
CUstream_st& usable(CUstream stream) {
  if (!state.streams.contains(stream) || stream->destroyed) violation("that is not a stream");
  if (stream->launching) violation("a stream was used while NCCL's call was ncclInProgress");
  return *stream;
}

int deviceOf(CUstream stream) {
  const Lock lock(state.mutex);
  return usable(stream).device;
}

void enqueue(CUstream stream, std::function<void()> work) {
  const Lock lock(state.mutex);
  // A real one blocks the caller instead, for as long as its first kernel waits.
  if (usable(stream).work.size() >= 1024) violation("a stream's queue is full");
  stream->work.push_back(std::move(work));
  ++stream->end.position;
  stream->hasWork.notify_one();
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

}  // namespace doubles
