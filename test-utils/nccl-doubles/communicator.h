// A non-blocking communicator of the double, and the thread on which each of its calls finishes.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <thread>

#include "kernels.h"

namespace doubles {

inline constexpr ncclResult_t kCudaError{1}, kInvalidUsage{5}, kRemoteError{6};

inline std::atomic<const char*> lastWarning = "";

// The work of one ncclGroupEnd, or of one ncclCommInitRankConfig.
struct GroupJob {
  std::thread thread;
  std::once_flag joined;
  std::atomic<bool> isJoined = false;

  void join() {
    std::call_once(joined, [&] { thread.join(); });
    isJoined = true;
  }
};

}  // namespace doubles

struct rankwise::ncclComm {
  int rank, size, device;
  std::atomic<ncclResult_t> state = ncclInProgress;
  // Set by a kernel, which then waits to be aborted.
  std::atomic<ncclResult_t> kernelError = ncclSuccess;
  std::atomic<bool> isInUse = false;
  bool isRevoked = false;
  std::string id;
  // The communicator that a shrink is making from this one.
  std::atomic<ncclComm*> child = nullptr;
  std::atomic<int> kernels = 0;
  std::shared_ptr<doubles::GroupJob> job;
  doubles::Network network;
  std::set<int> connected;
  std::map<int, std::pair<ncclDataType_t, uint64_t>> premulSums;
  int nextOp = 5;

  // Sends `own` to every other rank, and gives what each sent.
  std::vector<int> swapWithAll(int own) {
    std::vector<int> all(size, own);
    std::vector<doubles::Message> messages;
    for (int peer = 0; peer < size; ++peer) {
      for (const bool isSend : {true, false}) {
        char* bytes = reinterpret_cast<char*>(isSend ? &own : &all[peer]);
        if (peer != rank)
          messages.push_back({doubles::Message::kCollective, peer, isSend, {bytes, sizeof own}});
      }
    }
    network.exchange(messages);
    return all;
  }

  // As in NCCL, the first use of a connection waits for the peer's first use of it, before any
  // launch.
  void connectFor(const std::vector<doubles::Task>& tasks) {
    using namespace doubles;
    std::vector<Message> greetings;
    char byte = 0;
    for (const Task& task : tasks) {
      const Message greeting{
          Message::kPointToPoint, task.rank, task.kind == Task::kSend, {&byte, 1}};
      if (!connected.insert(task.isCollective() ? -1 : greeting.channel()).second) continue;
      if (task.isCollective()) {
        swapWithAll(0);
      } else {
        greetings.push_back(greeting);
      }
    }
    network.exchange(greetings);
  }

  void runKernel(const std::vector<doubles::Task>& tasks) {
    try {
      kernelError =
          kernelError ? kernelError.load() : ncclResult_t{doubles::injected("ncclKernel")};
      if (!kernelError) return doubles::runTasks(tasks, network, rank, size);
    } catch (const doubles::Interrupted& interrupted) {
      // A real peer that aborts passes on whatever it has, and this kernel ends as if all were
      // well.
      if (interrupted.byPeer && doubles::injected("ncclGarbage")) return;
      if (interrupted.byPeer) kernelError = doubles::kRemoteError;
    }
    network.awaitAbort();
    // Buffers are still the kernel's until it has ended.
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    for (const doubles::Task& task : tasks) task.checkBuffers(rank, size);
  }
};
