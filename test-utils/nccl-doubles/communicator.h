// A communicator of the double: its connections, its kernels, and which thread is inside it.
#pragma once

#include <atomic>
#include <future>
#include <memory>
#include <mutex>
#include <set>
#include <thread>

#include "calls.h"

namespace doubles {

inline const int version = numberFromEnvironment("DOUBLE_NCCL_VERSION", 23203);

inline std::atomic<const char*> lastWarning = "";

inline ncclResult_t warn(ncclResult_t error, const char* warning) {
  lastWarning = warning;
  return error;
}

// Device memory in MiB, fitted to what NCCL's host code allocates for an H100.
inline constexpr int kFixedMib = 4, kChannelMib = 6, kSendChannelMib = 2, kRecvChannelMib = 10;
inline constexpr int kDefaultChannels = 32;
// A kernel has a block for this many bytes, and at most one for each channel.
inline constexpr size_t kBytesPerBlock = 64 << 10;

// NCCL picks a collective's algorithm by its size, and each algorithm has its own connections.
enum class Algorithm { kTree, kRing };

inline Algorithm algorithmOf(const Task& task) {
  return task.bytes > 1 << 20 ? Algorithm::kRing : Algorithm::kTree;
}

// The end of a non-blocking group, which the next call on one of its communicators joins.
struct BackgroundCall {
  std::shared_future<void> thread;
  std::atomic<bool> isJoined = false;

  void join() {
    thread.wait();
    isJoined = true;
  }
};

}  // namespace doubles

struct rankwise::ncclComm {
  using Task = doubles::Task;
  using Message = doubles::Message;

  int rank, size, device;
  std::string id;
  bool isBlocking;
  int channels;
  doubles::Network network;

  // A blocking communicator's errors are only returned, so its state never changes.
  std::atomic<ncclResult_t> state = ncclSuccess;
  // Set by a kernel, which then waits to be aborted.
  std::atomic<ncclResult_t> kernelError = ncclSuccess;
  std::atomic<std::thread::id> occupant;
  // A non-blocking call, until the next call has collected it.
  std::shared_ptr<doubles::BackgroundCall> job;
  bool isStarted = false, isRevoked = false;
  std::atomic<bool> isAborted = false;
  // The communicator that a split or shrink is making from this one, or has failed to make.
  std::atomic<ncclComm*> child = nullptr;
  int splits = 0;

  std::set<doubles::Algorithm> algorithms;
  std::set<int> peerChannels;
  long deviceBytes = 0;
  std::shared_future<void> lastKernel;
  std::map<int, std::pair<ncclDataType_t, uint64_t>> premulSums;
  int nextOp = doubles::Reduction::kPremulSum;

  ~ncclComm() { doubles::count("ncclDeviceBytes", -deviceBytes); }

  void allocate(long mib) {
    deviceBytes += mib << 20;
    doubles::count("ncclDeviceBytes", mib << 20);
  }

  // Sends `own` to every other rank, and gives what each sent.
  template <typename T>
  std::vector<T> swapWithAll(T own) {
    std::vector<T> all(size, own);
    std::vector<Message> messages;
    for (int peer = 0; peer < size; ++peer) {
      for (const bool isSend : {true, false}) {
        char* bytes = reinterpret_cast<char*>(isSend ? &own : &all[peer]);
        if (peer != rank)
          messages.push_back({Message::kBootstrap, peer, isSend, {bytes, sizeof own}});
      }
    }
    network.exchange(messages);
    return all;
  }

  // Waits for all ranks.
  void start() {
    using namespace doubles;
    network.join(id, rank, size);
    allocate(kFixedMib + kChannelMib * channels);
    // NCCL too reads it only once.
    static const bool connectsLater = numberFromEnvironment("NCCL_RUNTIME_CONNECT", 1);
    if (version < kRuntimeConnect || !connectsLater) {
      for (const Algorithm algorithm : {Algorithm::kTree, Algorithm::kRing}) connect(algorithm);
    }
    isStarted = true;
  }

  bool isConnectedFor(const Task& task) const {
    if (!task.isCollective()) return peerChannels.contains(greetingFor(task).channel());
    return size == 1 || algorithms.contains(doubles::algorithmOf(task));
  }

  // As in NCCL, the first use of a connection waits for the peer's first use of it, before any
  // launch.
  void connectFor(const std::vector<Task>& tasks) {
    using namespace doubles;
    std::vector<Message> greetings;
    for (const Task& task : tasks) {
      if (task.isCollective() || isConnectedFor(task)) continue;
      peerChannels.insert(greetings.emplace_back(greetingFor(task)).channel());
      allocate((task.kind == Task::kSend ? kSendChannelMib : kRecvChannelMib) * channels);
    }
    network.exchange(greetings);
    try {
      for (const Task& task : tasks) {
        if (!isConnectedFor(task)) connect(algorithmOf(task));
      }
    } catch (const Interrupted&) {
      if (version < kBackgroundLaunch)
        violation("NCCL 2.22 crashes if a collective fails to connect");
      throw;
    }
  }

  // A communicator's kernels run in the order of their launches, whichever streams they are on.
  void launch(const std::vector<Task>& tasks, CUstream stream) {
    const auto ended = std::make_shared<std::promise<void>>();
    const auto previous = std::exchange(lastKernel, ended->get_future());
    const int blocks = blocksFor(tasks);
    doubles::recordLaunch(tasks.front().bytes, blocks);
    doubles::enqueue(stream, [=, this] {
      if (previous.valid()) previous.wait();
      const doubles::ResidentBlocks resident(device, blocks);
      runKernel(tasks);
      ended->set_value();
    });
  }

 private:
  static Message greetingFor(const Task& task) {
    thread_local char byte;
    return {Message::kPointToPointSetup, task.rank, task.kind == Task::kSend, {&byte, 1}};
  }

  void connect(doubles::Algorithm algorithm) {
    if (size == 1) return;
    swapWithAll(algorithm);
    algorithms.insert(algorithm);
    allocate((doubles::kSendChannelMib + doubles::kRecvChannelMib) * channels);
  }

  int blocksFor(const std::vector<Task>& tasks) const {
    size_t blocks = 0;
    for (const Task& task : tasks) blocks += 1 + (task.bytes - 1) / doubles::kBytesPerBlock;
    return std::min<size_t>(blocks, channels);
  }

  void runKernel(const std::vector<Task>& tasks) {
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
    for (const Task& task : tasks) task.checkBuffers(rank, size);
  }
};

namespace doubles {

// The communicators that exist, so that using a freed one is a violation and not luck.
class Registry {
 public:
  ncclComm_t add(ncclComm_t comm) {
    count("communicators");
    const std::lock_guard lock(mutex_);
    return *comms_.insert(comm).first;
  }

  void destroy(ncclComm_t comm) {
    {
      const std::lock_guard lock(mutex_);
      comms_.erase(comm);
    }
    delete comm;
    count("communicators", -1);
  }

  ncclComm& at(ncclComm_t comm, const char* otherwise = "that is not a communicator") {
    const std::lock_guard lock(mutex_);
    if (!comms_.contains(comm)) violation(otherwise);
    return *comm;
  }

 private:
  std::mutex mutex_;
  std::set<ncclComm_t> comms_;
};

// Never destroyed, since other threads may be inside NCCL as the process exits.
inline Registry& registry = *new Registry;

// Marks this thread as the one inside a communicator. It may nest.
class Inside {
 public:
  explicit Inside(ncclComm_t comm) : comm_(comm) {
    const std::thread::id self = std::this_thread::get_id();
    previous_ = registry.at(comm).occupant.exchange(self);
    if (previous_ != self && previous_ != std::thread::id()) {
      violation("two threads are in one communicator");
    }
  }
  Inside(const Inside&) = delete;
  ~Inside() { comm_->occupant = previous_; }

 private:
  ncclComm_t comm_;
  std::thread::id previous_;
};

}  // namespace doubles
