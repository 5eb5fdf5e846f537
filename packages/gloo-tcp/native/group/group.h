// One group's calls: collectives run one at a time in order, and the rest beside them.
//
// Failing takes two steps. `halt` may happen anywhere, and lets go of all memory at once. `fail`
// ends the operations; it destroys their coroutines, so it is called only from the progress loop.
#pragma once

#include <deque>
#include <functional>
#include <unordered_map>

#include "control/close_handshake.h"
#include "control/data_plane.h"
#include "control/notices.h"
#include "group/history.h"
#include "group/operation.h"
#include "system/fifo.h"

namespace rankwise {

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
  std::vector<notices::FaultReport> fault_reports{};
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
  int world_rank_of(int rank) const { return rank == kAnyRank ? kAnyRank : members_[rank]; }
  bool contains(int peer) const { return rank_of(peer) >= 0; }
  Topology& topology() { return *topology_; }
  const History& history() const { return history_; }
  CloseHandshake& closing() { return closing_; }
  rankwise_statistics& statistics() { return statistics_; }

  void submit(Operation& operation);
  void resume(std::coroutine_handle<> coroutine, Operation& operation);
  /// Has the operation give up, if it is one that may and has not found its message. It ends when
  /// it is next resumed.
  void cancel(Operation& operation);
  /// Once nothing is pending, leaves the group a step at a time. True when that is over.
  bool try_close(Duration timeout);

  // Calls that a data plane runs, in group_jobs.cc.
  void attach(std::shared_ptr<DataPlane> plane);
  const std::shared_ptr<DataPlane>& data_plane() const { return plane_; }
  bool has_job(uint32_t job) const { return jobs_.contains(job); }
  void on_job_finished(uint32_t job);
  void deliver_to_data_plane(PlaneMessage message);

  void hold_back_point_to_point(bool hold) { holds_back_ = hold; }

  Link& link_to(int peer) const { return runtime_.network.peer(peer).link; }
  bool holds_from(int peer) const { return mailbox_.holds_from(peer); }
  /// These two say whether the message may go, or come, straight through its link's ring.
  bool may_send(const Message& message) const {
    return !halted_ && !closing_.has_left(message.peer);
  }
  bool may_receive(const Message& message) { return !halted_ && mailbox_.is_next_in_line(message); }
  void send(Transfer& transfer, Link& link);
  void receive(Transfer& transfer);

  Transfer* on_message(Link& link, const Announcement& message);
  void on_leave(int peer, uint64_t collectives, uint64_t last_job);
  void on_gone(int peer);
  /// The peer has closed the group in order, and no job here needs its data plane any more.
  bool is_done_with(int peer) const {
    return closing_.closed_in_order(peer) && !unacknowledged_.contains(peer);
  }
  /// A peer says what call it is waiting in.
  void compare(int peer, const Signature& theirs);

  void for_each_pending(const std::function<void(Operation&)>& visit) const;
  const Operation* running() const { return collectives_.front(); }
  /// Whom `operation` is held up by, or without one, any pending call. `kAnyRank` may be among
  /// them.
  std::vector<int> awaited(const Operation* operation = nullptr) const;
  std::optional<Signature> signature_of(uint64_t sequence) const;
  /// A likely reason why `about`, or without one, some send or receive, does not end. It may be
  /// empty. In group_hints.cc.
  std::string hint(const Operation* about = nullptr);

  void report_fault(Failure failure, uint64_t sequence = 0, const Operation* about = nullptr);
  void report_lengths(const Signature& call, int peer, uint64_t expected, uint64_t sent);
  void abandon() noexcept;
  void halt();
  bool halted() const { return halted_; }
  void fail(std::shared_ptr<const Verdict> failure);
  const std::shared_ptr<const Verdict>& failure() const { return failure_; }

  bool close_submitted = false;

 private:
  bool start(Operation& operation);
  void run_collectives();
  bool is_done(Operation& operation) const;
  bool give_up(Transfer& receive);
  void end_point_to_point(Operation& operation);
  void end(Operation& operation);
  bool is_expected(const Envelope& envelope, const Label& label) const;
  void check_unexpected();
  void report_mismatch_with(int peer, const Signature& theirs);
  void on_mismatch(const Transfer& receive, const Signature& sent, size_t sent_size) override;
  void on_too_large(const Transfer& receive, size_t sent_size) override;
  void report_mismatch(uint64_t sequence, std::string own, int peer, std::string theirs);
  void report_leaver(int peer);
  void check_leaver(int peer);
  void acknowledge_leavers();
  void start_job(Operation& operation);
  void add_job_peers(const Operation& operation, std::vector<int>& peers) const;
  bool has_job_with(int peer) const;
  bool needs_data_plane_of(int leaver, uint64_t leavers_last_job);
  bool holds_job_header_from(int peer);
  bool is_alone();

  const GroupId id_;
  Runtime& runtime_;
  std::vector<int> members_;
  int rank_ = 0;
  std::optional<Topology> topology_;
  Mailbox mailbox_;
  History history_;
  CloseHandshake closing_;
  Fifo<Operation> collectives_;  ///< The first is running.
  std::vector<Operation*> point_to_point_;
  Fifo<Operation> held_back_;  ///< Those of `point_to_point_` that have yet to start.
  bool holds_back_ = false;
  rankwise_statistics statistics_{};
  uint64_t last_submitted_ = 0;
  std::shared_ptr<DataPlane> plane_;
  std::vector<PlaneMessage> early_plane_messages_;
  std::unordered_map<uint32_t, Operation*> jobs_;  ///< Those that have not finished.
  uint64_t last_job_ = 0;                          ///< The latest collective that had a job.
  std::map<int, uint64_t> unacknowledged_;         ///< Leavers, each with its `last_job_`.
  bool halted_ = false;
  std::vector<int> awaited_at_halt_;
  std::string hint_at_halt_;
  std::shared_ptr<const Verdict> failure_;
};

}  // namespace rankwise
