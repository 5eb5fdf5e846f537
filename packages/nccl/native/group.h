// A group's data plane: the hooks through which the control plane starts, halts and ends its jobs.
// The scheduler's lock guards it.
#pragma once

#include <rankwise.h>

#include "transfers.h"

namespace rankwise {

class Group final : public Owner, public std::enable_shared_from_this<Group> {
 public:
  // What a message between two members is about.
  enum class Topic : char { kGroupBootstrap, kPairBootstrap, kRendezvous, kEager, kCredit };

  Group(Device& device, int rank, int size);

  // For JavaScript. These take the lock.

  // The group lives at least from their `attach` to their `release`.
  rankwise_data_plane hooks();
  // Gives the number under which the control plane may start it. It replaces one that was not
  // started.
  uint32_t prepare(std::shared_ptr<Job> job);
  // All members call it at one place among their collectives. Gives a number for `inheritSplit`.
  uint32_t split(int color, int key);
  void inheritSplit(Group& parent, uint32_t split);
  // Takes over what a failed group keeps of its communicator.
  void inheritRevoked(Group& predecessor, std::vector<int> lostRanks);

  // For its transfers, with the lock held.

  Device& device() const { return device_; }
  Scheduler& scheduler() const { return device_.scheduler(); }
  int size() const { return size_; }
  // These two start to set it up, at the first call.
  Comm& groupComm();
  Comm& pairComm(int peer);
  Rendezvous::GroupComm::State groupCommState();
  uint64_t collectivesBegun() const { return begun_; }
  void finishPart(Job& job);
  void sendBytes(int member, Topic topic, std::string_view bytes);
  template <typename Message>
  void send(int member, Topic topic, const Message& message) {
    sendBytes(member, topic, {reinterpret_cast<const char*>(&message), sizeof message});
  }

 private:
  class Collective;
  class Split;

  // Turns a method into a hook that holds the lock, and its exception into a report.
  template <auto kMethod, typename... Arguments>
  static void hook(void* context, Arguments... arguments) noexcept;

  void attach(rankwise_control* control);
  void start(uint32_t job);
  void receive(int32_t from, const void* bytes, size_t count);
  void halt(const rankwise_failure* failure);
  void abort();
  void close();
  // These three take the lock themselves.
  void release();
  void progress(bool isLast);
  bool needs();

  void fail(const std::string& error) override;
  bool tend() override;
  void startCollective(const std::shared_ptr<Job>& job);
  bool needsEveryMember();
  void tearDown();

  Device& device_;
  const int rank_, size_;
  rankwise_control* control_ = nullptr;
  std::shared_ptr<Group> self_;

  std::shared_ptr<Job> prepared_;
  uint32_t lastJob_ = 0;
  std::unordered_set<uint32_t> unreported_;

  std::unique_ptr<Comm> groupComm_;
  std::map<int, Comm> pairComms_;
  std::optional<Transfers> transfers_{std::in_place, *this};

  // Of its collectives, splits included.
  bool hasCalledCollective_ = false;
  uint64_t begun_ = 0, finished_ = 0;
  // Those that have begun and will write host arrays.
  int hostWriters_ = 0;

  Origin origin_;
  std::map<uint32_t, Origin> splits_;
  std::shared_ptr<Cleanups> cleanups_ = std::make_shared<Cleanups>();
  uint32_t lastSplit_ = 0;
  int unfinishedSplits_ = 0;
  // For the survivors of a failure.
  std::optional<Comm::Promise> revoking_;
  Origin revoked_;

  bool hasLeaver_ = false;
  // The control plane waits to hear that no leaver is needed any more.
  bool holdsLeaver_ = false;
  std::thread aborter_, closer_;
};

}  // namespace rankwise
