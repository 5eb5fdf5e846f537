// A group's data plane: the hooks through which the control plane starts, halts and ends its jobs.
#pragma once

#include "executor.h"

namespace rankwise {

class Group : public std::enable_shared_from_this<Group> {
 public:
  Group(Device& device, int rank, int size);

  // The group lives at least from their `attach` to their `release`.
  rankwise_data_plane hooks();
  // Gives the number under which the control plane may start it. It replaces one that was not
  // started.
  uint32_t prepare(std::shared_ptr<Job> job);
  // Takes over what a failed group keeps of its communicator for collectives.
  void inherit(Group& predecessor, std::vector<int> lostRanks);

 private:
  // Turns a method into a hook, and its exception into a report.
  template <auto kMethod, typename... Arguments>
  static void hook(void* context, Arguments... arguments) noexcept;

  void attach(rankwise_control* control);
  void start(uint32_t job);
  void receive(int32_t from, const void* bytes, size_t count);
  void halt(const rankwise_failure* failure);
  void abort();
  void close();
  void release();
  Comm::Setup setupOf(int commId);

  Device& device_;
  const int rank_, size_;
  rankwise_control* control_ = nullptr;
  std::shared_ptr<Group> self_;
  // Apart, since a collective's launch can wait for the other ranks to make the call.
  Executor collectives_, transfers_;
  std::thread closer_;

  std::mutex mutex_;
  std::shared_ptr<Job> prepared_;
  uint32_t lastJob_ = 0;
  std::shared_ptr<RevokedComm> revoked_, inherited_;
  std::vector<int> lostRanks_;
};

}  // namespace rankwise
