// All that an algorithm sees of the engine: tagged sends and receives within one call of one group.
#pragma once

#include <coroutine>
#include <vector>

#include "group/task.h"
#include "group/topology.h"
#include "link/link.h"
#include "system/buffer_pool.h"

namespace rankwise {

class Group;
class Operation;

/// Transfers that start at once and are awaited together. Declare it after the memory that they
/// use. Messages between two ranks with the same `step` arrive in order.
///
/// A send goes straight into the peer's ring if it can, and a receive looks there first. Only one
/// that cannot end there and then becomes a `Transfer`.
class Batch final : TransferOwner {
 public:
  explicit Batch(Context& context) : context_(context) {}
  Batch(const Batch&) = delete;
  ~Batch();

  void send(int to, ConstBytes data, uint32_t step = 0);
  void receive(int from, Bytes data, uint32_t step = 0, Reducer* reducer = nullptr);
  /// Sends or receives a view of a point-to-point or object call.
  void post(View& view);
  /// Like `post` with no data, for a view that a data plane moves.
  void post_header(const View& view);

  bool done() const { return unfinished_ == 0; }

  auto operator co_await() {
    struct Awaiter {
      Batch& batch;
      bool await_ready() const { return batch.done(); }
      void await_suspend(std::coroutine_handle<> waiter) { batch.waiter_ = waiter; }
      void await_resume() const {}
    };
    return Awaiter{*this};
  }

 private:
  friend Context;

  Message message_for(int peer, Bytes data, uint32_t tag) const;
  void send(const Message& message, View* view);
  void receive(const Message& message, View* view);
  void post_send(const Message& message, Link& link, View* view);
  void post_receive(const Message& message, Link* link, View* view);
  void count_down();
  void on_done(Transfer& transfer) override;
  Bytes allocate(Transfer& transfer, size_t size) override;

  Context& context_;
  size_t unfinished_ = 0;
  std::coroutine_handle<> waiter_;
};

class Context {
 public:
  explicit Context(Operation& operation) : operation_(operation) {}

  void bind(Group& group) { group_ = &group; }

  int rank() const;
  int size() const;
  Topology& topology() const;
  Buffer scratch(size_t bytes) const;

  /// The call ends only when these transfers have. So an algorithm that has nothing to do after its
  /// last transfers leaves them here, and need not be a coroutine.
  Batch& last_batch() { return last_batch_; }

  /// Gives the peer's next message a moment to come, so that its receive can take it straight from
  /// the ring. For an algorithm that has made all its sends, and has nothing else to do.
  void expect(int peer) const;

  /// `co_await context.pause()` lets messages and heartbeats move in the middle of local work.
  auto pause(bool needed = true) {
    struct Pause {
      Context& context;
      bool needed;
      bool await_ready() const { return !needed; }
      void await_suspend(std::coroutine_handle<> self) { context.schedule(self); }
      void await_resume() const {}
    };
    return Pause{*this, needed};
  }
  /// Pauses once per `kCopySliceBytes` of work, however it is cut up.
  auto pause_after(size_t bytes) { return pause(is_pause_due(bytes)); }

  /// While set, the group's later sends and receives wait, so that none overtakes this call's.
  void hold_back_later_calls(bool hold);

  /// Whether the ranks compare the calls of their data plane's jobs.
  bool checks_jobs() const;
  /// Reports that `peer` sends this rank another number of elements than it expects.
  void report_lengths(int peer, uint64_t expected, uint64_t sent);

  // For the group.

  /// The call's job counts as one more transfer of its last batch.
  void begin_job() { last_batch_.unfinished_++; }
  void end_job() { last_batch_.count_down(); }

  /// False if the last batch is unfinished. The operation is then resumed when it has finished.
  bool finish();
  /// Whether any transfer with that world rank is unfinished.
  bool involves(int peer) const;
  /// The transfer of a call that has only one, from its start until it is done.
  Transfer* sole_transfer() const;
  /// The views given to `Batch::post` whose transfers are unfinished.
  std::vector<const View*> unfinished_views() const;
  /// Adds the world ranks that the call is held up by right now.
  void add_awaited(std::vector<int>& peers) const;
  /// After a failure, when links and mailbox have forgotten the transfers.
  void reset();

 private:
  friend Batch;
  friend ObjectPool& frames_of(Context&);
  friend void abandon(Context&) noexcept;

  /// An unfinished transfer, in a list of the call's.
  struct Slot : Transfer {
    Link* link;
    View* view;  ///< That of `Batch::post`. A receive reports its sender, or its object, there.
    Slot* later;
    Slot** earlier;  ///< What points to this one.
  };

  Slot& acquire(Batch& batch, const Message& message, Link* link, View* view);
  void release(Slot& slot);
  void schedule(std::coroutine_handle<> coroutine);
  bool is_pause_due(size_t bytes);

  Operation& operation_;
  Group* group_ = nullptr;
  Slot* slots_ = nullptr;
  Batch last_batch_{*this};
};

}  // namespace rankwise
