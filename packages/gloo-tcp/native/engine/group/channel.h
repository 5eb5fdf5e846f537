// All that an algorithm sees of the engine: tagged sends and receives within one call of one group.
#pragma once

#include <coroutine>
#include <vector>

#include "engine/channel/link.h"
#include "engine/group/task.h"
#include "engine/group/topology.h"
#include "engine/system/buffer_pool.h"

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
  explicit Batch(Channel& channel) : channel_(channel) {}
  Batch(const Batch&) = delete;
  ~Batch();

  void send(int to, ConstBytes data, uint32_t step = 0);
  void receive(int from, Bytes data, uint32_t step = 0, Absorber* absorber = nullptr);
  /// Sends or receives a view of a point-to-point or object call.
  void post(View& view);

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
  friend Channel;

  Message message_for(int peer, Bytes data, uint32_t tag) const;
  void send(const Message& message);
  void receive(const Message& message, View* view);
  void post_send(const Message& message, Link& link);
  void post_receive(const Message& message, Link* link, View* view);
  void on_done(Transfer& transfer) override;
  Bytes allocate(Transfer& transfer, size_t size) override;

  Channel& channel_;
  size_t unfinished_ = 0;
  std::coroutine_handle<> waiter_;
};

class Channel {
 public:
  explicit Channel(Operation& operation) : operation_(operation) {}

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

  /// `co_await channel.pause()` lets messages and heartbeats move in the middle of local work.
  auto pause(bool needed = true) {
    struct Pause {
      Channel& channel;
      bool needed;
      bool await_ready() const { return !needed; }
      void await_suspend(std::coroutine_handle<> self) { channel.schedule(self); }
      void await_resume() const {}
    };
    return Pause{*this, needed};
  }
  /// Pauses once per `kCopySliceBytes` of work, however it is cut up.
  auto pause_after(size_t bytes) { return pause(is_pause_due(bytes)); }

  /// While set, the group's later sends and receives wait, so that none overtakes this call's.
  void hold_back_later_calls(bool hold);

  // For the group.

  /// False if the last batch is unfinished. The operation is then resumed when it has finished.
  bool finish();
  /// Whether any transfer with that world rank is unfinished.
  bool involves(int peer) const;
  /// Adds the world ranks that the call is held up by right now.
  void add_awaited(std::vector<int>& peers) const;
  /// After a failure, when links and mailbox have forgotten the transfers.
  void reset();

 private:
  friend Batch;
  friend ObjectPool& frames_of(Channel&);
  friend void abandon(Channel&) noexcept;

  /// An unfinished transfer, in a list of the call's.
  struct Slot : Transfer {
    Link* link;
    View* view;  ///< Where a receive reports its sender, or its object.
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
