// A group's sends and receives. The scheduler's lock guards it.
//
// Large ones go through NCCL, when the rendezvous says so. Small ones are eager: a send ends once
// its bytes are copied to the host, and they travel through the control plane. As a kernel they
// would stand in the way of the collective that so often follows.
#pragma once

#include "job_launch.h"

namespace rankwise {

class Group;

// Has a call's stream wait for its transfers, which are launched on other streams.
struct Join : Launch {
  using Launch::Launch;
  bool isHeld() const override { return unlaunched > 0; }

  size_t unlaunched = 0;
};

class Transfers final : Rendezvous::Listener {
 public:
  explicit Transfers(Group& group);

  void start(const std::shared_ptr<Job>& job);
  // Gives whether to call it again as time passes.
  bool advance();

  void onRendezvous(int peer, const Rendezvous::Message& message) {
    rendezvous_.receive(peer, message);
  }
  void onEagerMessage(int peer, std::string bytes) {
    eager_[peer].messages.push_back(std::move(bytes));
  }
  void onCredit(int peer, uint64_t bytes) { eager_[peer].inFlight -= bytes; }

  bool holdsGroupComm() const { return rendezvous_.holdsGroupComm(); }
  bool usesGroupComm() const { return holdsGroupComm() || onGroupComm_ > 0; }

 private:
  struct EagerPeer {
    // Bytes that have been sent, and that the peer has not said it has delivered.
    uint64_t inFlight = 0;
    // Bytes that have been delivered here, and that the peer has not been told of.
    uint64_t delivered = 0;
    std::deque<JobPart> sends, receives;
    std::deque<std::string> messages;
  };

  void launchFirstStep(const std::shared_ptr<Job>& job, std::vector<JobPart> parts);
  std::shared_ptr<Stream> streamToWaitOn(const Part& part);
  void advanceEager(int rank, EagerPeer& peer);
  void launchParts(Comm* comm, std::vector<JobPart> parts);

  void send(int peer, const Rendezvous::Message& message) override;
  void openGroupComm() override;
  void launch(std::optional<int> pair, std::vector<Rendezvous::Transfer> transfers) override;

  Group& group_;
  Rendezvous rendezvous_{*this};
  std::map<int, EagerPeer> eager_;
  // For copies that wait for nothing.
  const std::shared_ptr<Stream> copies_;
  // For those that wait for a kernel, by peer and kind, since only such transfers keep an order.
  std::map<std::pair<int, Part::Kind>, std::shared_ptr<Stream>> laterCopies_;
  std::shared_ptr<Launch> lastLoopback_;
  int onGroupComm_ = 0;
};

}  // namespace rankwise
