// All that an algorithm sees of the engine: tagged sends and receives within one call of one group.
#pragma once

#include <coroutine>
#include <memory>
#include <vector>

#include "engine/channel/link.h"
#include "engine/group/task.h"
#include "engine/group/topology.h"
#include "engine/system/buffer_pool.h"

namespace rankwise {

class Batch;
class Group;
struct Operation;

class Channel {
 public:
  explicit Channel(Operation& operation) : operation_(operation) {}

  void bind(Group& group);

  int rank() const { return rank_; }
  int size() const { return size_; }
  Topology& topology() const;
  Buffer scratch(size_t bytes) const;

  /// `co_await channel.pause()` lets messages move in the middle of long local work.
  auto pause() {
    struct Pause : std::suspend_always {
      Channel& channel;
      void await_suspend(std::coroutine_handle<> self) { channel.schedule(self); }
    };
    return Pause{{}, *this};
  }

  /// Whether any transfer with that world rank is unfinished.
  bool involves(int peer) const;
  /// Adds the world ranks that the call is held up by right now.
  void add_awaited(std::vector<int>& peers) const;
  /// After a failure, when links and mailbox have forgotten the transfers.
  void reset();

  /// How many of the algorithm's first sends an abandoned shortcut has made already.
  int sent_ahead = 0;

 private:
  friend Batch;
  friend void abandon(Channel&) noexcept;

  struct Slot : Transfer {
    Batch* batch = nullptr;  ///< Null while the slot is free.
    Link* link = nullptr;
    int* sender = nullptr;
  };

  Slot& acquire(Batch& batch, int peer, Bytes data, uint32_t tag);
  void release(Slot& slot);
  void schedule(std::coroutine_handle<> coroutine);

  Operation& operation_;
  Group* group_ = nullptr;
  int rank_ = 0, size_ = 0;
  std::vector<std::unique_ptr<Slot>> slots_;
  std::vector<Slot*> free_;
};

/// Transfers that start at once and are awaited together. Declare it after the memory that they
/// use. Messages between two ranks with the same `step` arrive in order.
class Batch final : TransferOwner {
 public:
  explicit Batch(Channel& channel) : channel_(channel) {}
  Batch(const Batch&) = delete;
  ~Batch();

  void send(int to, ConstBytes data, uint32_t step = 0);
  void receive(int from, Bytes data, uint32_t step = 0, Absorber* absorber = nullptr);
  /// `data` is the parcel's elements, made contiguous.
  void post(Parcel& parcel, Bytes data);

  auto operator co_await() {
    struct Awaiter {
      Batch& batch;
      bool await_ready() const { return batch.unfinished_ == 0; }
      void await_suspend(std::coroutine_handle<> waiter) { batch.waiter_ = waiter; }
      void await_resume() const {}
    };
    return Awaiter{*this};
  }

 private:
  friend Channel;

  void on_done(Transfer& transfer) override;

  Channel& channel_;
  int unfinished_ = 0;
  std::coroutine_handle<> waiter_;
};

}  // namespace rankwise
