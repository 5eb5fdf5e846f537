// One NCCL communicator and its stream. A thread of its own sets it up and takes it down, because
// either can wait for other ranks, or for the other lanes to do the same.
#pragma once

#include <atomic>
#include <exception>
#include <span>
#include <thread>
#include <vector>

#include "device.h"
#include "remains.h"
#include "waiting.h"

namespace rankwise {

// Thrown by a wait that was told to stop.
struct Stopped {};

// Waits until NCCL has finished, on a thread of its own, the call just made on these communicators.
// Until then neither they nor their streams may be used.
void awaitNccl(std::span<const ncclComm_t> comms, const std::atomic<bool>& stop);

// Throws the communicator's asynchronous error if it has one. Gives whether a call is in progress.
bool pollNccl(ncclComm_t comm);

class Lane {
 public:
  struct Membership {
    ncclUniqueId id{};
    int rank = 0;
    int size = 0;
    // It carries sends from rank 0 to rank 1, and nothing else.
    bool isLink = false;
    // If there are any, the communicator is the predecessor's without these ranks, and has no id.
    std::vector<int> lostRanks{};
    // Let go of once the setup has ended, whether or not it was used.
    std::shared_ptr<Remains> predecessor{};
    // It is offered the communicator at the end.
    std::shared_ptr<Remains> remains{};
  };

  // `changed` rings when the setup has ended.
  Lane(Device& device, Bell& changed) : device_(device), changed_(changed) {}
  ~Lane();

  void open(Membership membership);
  // Throws if the setup failed. Until it is true, `comm` and `stream` are off limits.
  bool isReady() const;
  ncclComm_t comm() const { return comm_; }
  CUstream stream() const { return *stream_; }

  // Starts to abort the communicator. The caller must be done with it.
  void abort();
  bool isAborted() const { return !thread_.joinable() || aborted_; }
  bool isBusy() const { return state_ == State::kReady && stream_->isBusy(); }

  // The mark of the last part that has finished here.
  std::atomic<uint64_t> finished = 0;
  // Parts that are launched and not finished.
  int inFlight = 0;

 private:
  enum class State { kOpening, kReady, kFailed };

  void live(Membership membership);
  void createCommunicator(Membership& membership);
  void connectLink(int rank);

  Device& device_;
  Bell& changed_;
  ncclComm_t comm_ = nullptr;
  std::optional<Stream> stream_;
  std::shared_ptr<Memory> greeting_;
  std::exception_ptr error_;
  std::atomic<State> state_ = State::kOpening;
  std::atomic<bool> aborting_ = false;
  std::atomic<bool> aborted_ = false;
  Bell abortBell_;
  std::thread thread_;
  // Frees the predecessor, which can wait for a kernel that only `thread_` could abort.
  std::thread undertaker_;
};

}  // namespace rankwise
