// One NCCL communicator and its stream. A thread of its own sets it up and takes it down, because
// either can wait for other ranks, or for the other comms to do the same.
#pragma once

#include <atomic>
#include <exception>
#include <span>
#include <thread>
#include <vector>

#include "bootstrap.h"
#include "device.h"
#include "revoked_comm.h"
#include "waiting.h"

namespace rankwise {

// Waits until NCCL has finished, on a thread of its own, the call just made on these communicators.
// Until then neither they nor their streams may be used.
void awaitNccl(std::span<const ncclComm_t> comms, const std::atomic<bool>& stop);

// Throws the communicator's asynchronous error if it has one. Gives whether a call is in progress.
bool pollNccl(ncclComm_t comm);

class Comm {
 public:
  struct Setup {
    int rank = 0;
    int size = 0;
    Bootstrap::Send send;
    // It carries sends from rank 0 to rank 1, and nothing else.
    bool isLink = false;
    // If there are any, the group is its predecessor without these ranks.
    std::vector<int> lostRanks{};
    // Let go of once the setup has ended, whether or not it was used.
    std::shared_ptr<RevokedComm> predecessor{};
    // It is offered the communicator at the end.
    std::shared_ptr<RevokedComm> revoked{};
  };

  // `changed` rings when the setup has ended.
  Comm(Device& device, Doorbell& changed, Setup setup)
      : device_(device), changed_(changed), thread_(&Comm::run, this, std::move(setup)) {}
  ~Comm();

  void receive(const Bootstrap::Message& message) { bootstrap_.receive(message); }
  // Throws if the setup failed. Until it is true, `handle` and `stream` are off limits.
  bool isReady() const;
  ncclComm_t handle() const { return comm_; }
  CUstream stream() const { return *stream_; }

  // Starts to abort the communicator. The caller must be done with it.
  void abort();
  bool isAborted() const { return aborted_; }
  bool isBusy() const { return state_ == State::kReady && stream_->isBusy(); }

  // Parts that are launched and not finished.
  int inFlight = 0;

 private:
  enum class State { kOpening, kReady, kFailed };

  void run(Setup setup);
  void createCommunicator(Setup& setup);
  void connectLink(int rank);

  Device& device_;
  Doorbell& changed_;
  ncclComm_t comm_ = nullptr;
  std::optional<Stream> stream_;
  std::shared_ptr<Memory> warmUpByte_;
  std::exception_ptr error_;
  std::atomic<State> state_ = State::kOpening;
  std::atomic<bool> aborting_ = false;
  std::atomic<bool> aborted_ = false;
  Doorbell bell_;
  Bootstrap bootstrap_{bell_};
  // Frees the predecessor, which can wait for a kernel that only `thread_` could abort.
  std::thread predecessorCleanup_;
  std::thread thread_;
};

}  // namespace rankwise
