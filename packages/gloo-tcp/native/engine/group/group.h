// One group's calls: collectives run one at a time in order, and the rest beside them.
//
// Failing takes two steps. `halt` may happen anywhere, and lets go of all memory at once. `fail`
// ends the operations; it destroys their coroutines, so it is called only from the progress loop.
#pragma once

#include <deque>
#include <functional>

#include "engine/group/departures.h"
#include "engine/group/history.h"
#include "engine/group/operation.h"
#include "engine/system/fifo.h"

namespace rankwise {

/// What a rank believes has gone wrong, before the others have had their say.
struct Complaint {
  Failure failure;
  uint64_t sequence = 0;  ///< The collective that it concerns, if any.
  std::vector<int> awaited;
};

/// What the groups of one engine share.
struct Runtime {
  struct Resumption {
    std::coroutine_handle<> coroutine;
    Group* group;
    Operation* operation;
  };

  const Config& config;
  Network& network;
  /// The engine never touches the operation again.
  std::function<void(Operation&)> on_end;
  BufferPool buffers{};
  ObjectPool objects{};
  size_t bytes_since_pause = 0;
  /// Whether the call that is being started has a thread to itself, which may spin for it.
  bool caller_spins = false;
  std::deque<Resumption> ready{};
  std::vector<std::pair<GroupId, Complaint>> complaints{};
};

/// How a group's calls were made and finished.
struct CallCounts {
  uint64_t all = 0, labelled = 0, async = 0;
  uint64_t by_background_thread = 0;  ///< The thread that made the others also finished them.
};

class Group final : MailboxListener {
 public:
  /// Messages may come before this rank has opened the group.
  Group(GroupId id, Runtime& runtime);
  ~Group();
  void open(std::vector<int> members);

  GroupId id() const { return id_; }
  Runtime& runtime() const { return runtime_; }
  bool is_open() const { return !members_.empty(); }
  /// World ranks, as are all ranks here but `rank()` and the result of `rank_of`.
  const std::vector<int>& members() const { return members_; }
  int rank() const { return rank_; }
  int rank_of(int peer) const;
  bool contains(int peer) const { return rank_of(peer) >= 0; }
  Topology& topology() { return *topology_; }
  const History& history() const { return history_; }
  Departures& departures() { return departures_; }
  CallCounts& counts() { return counts_; }

  void submit(Operation& operation);
  void skip(uint64_t sequence, std::string_view reason);
  void resume(std::coroutine_handle<> coroutine, Operation& operation);
  /// Once nothing is pending, leaves the group a step at a time. True when that is over.
  bool try_leave();

  void hold_back_point_to_point(bool hold) { holds_back_ = hold; }

  Link& link_to(int peer) const { return runtime_.network.peer(peer).link; }
  bool holds_from(int peer) const { return mailbox_.holds_from(peer); }
  /// These two say whether the message went, or came, there and then.
  bool try_send(const Message& message, Link& link) const {
    return !halted_ && !departures_.has_left(message.peer) && link.try_send(message);
  }
  bool try_receive(const Message& message, Link& link) {
    return !halted_ && mailbox_.is_next_in_line(message) && link.try_receive(message);
  }
  void send(Transfer& transfer, Link& link);
  void receive(Transfer& transfer);

  Transfer* on_message(Link& link, const Announcement& message);
  void on_leave(Link& link, uint64_t collectives);
  void on_gone(int peer);
  /// A peer says what call it is waiting in.
  void compare(int peer, const Signature& theirs);

  void for_each_pending(const std::function<void(Operation&)>& visit) const;
  const Operation* running() const { return collectives_.front(); }
  /// Whom `operation` is held up by, or without one, any pending call. `kAnyRank` may be among
  /// them.
  std::vector<int> awaited(const Operation* operation = nullptr) const;
  std::optional<Signature> signature_of(uint64_t sequence) const;

  void complain(Failure failure, uint64_t sequence = 0, const Operation* about = nullptr);
  void abandon() noexcept;
  void halt();
  bool halted() const { return halted_; }
  void fail(std::shared_ptr<const Failure> failure);
  const std::shared_ptr<const Failure>& failure() const { return failure_; }

 private:
  bool start(Operation& operation);
  void run_collectives();
  bool is_done(Operation& operation) const;
  void end_point_to_point(Operation& operation);
  void end(Operation& operation);
  bool is_expected(const Envelope& envelope, const Label& label) const;
  void audit();
  void dispute(int peer, const Signature& theirs);
  void on_misfit(const Transfer& receive, const Signature& sent, size_t sent_size) override;
  void complain_of_mismatch(uint64_t sequence, std::string own, int peer, std::string theirs);
  void complain_of_leaver(int peer);
  void check_leaver(int peer);
  bool all_others_left() const {
    return members_.size() > 1 && departures_.count() + 1 >= members_.size();
  }

  const GroupId id_;
  Runtime& runtime_;
  std::vector<int> members_;
  int rank_ = 0;
  std::optional<Topology> topology_;
  Mailbox mailbox_;
  History history_;
  Departures departures_;
  Fifo<Operation> collectives_;  ///< The first is running.
  std::vector<Operation*> point_to_point_;
  Fifo<Operation> held_back_;  ///< Those of `point_to_point_` that have yet to start.
  bool holds_back_ = false;
  CallCounts counts_;
  uint64_t last_submitted_ = 0;
  bool halted_ = false;
  std::vector<int> awaited_at_halt_;
  std::shared_ptr<const Failure> failure_;
};

}  // namespace rankwise
