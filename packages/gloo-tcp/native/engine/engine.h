// The engine: one rank's connections and groups, and the progress loop that drives them.
//
// Whichever thread holds the baton runs the loop. A caller runs it itself for as long as things
// move, because a hop through another thread costs more than a whole small collective. The
// background thread takes over when the caller leaves or runs out of patience, and is the only one
// that ever sleeps on the sockets.
#pragma once

#include <thread>

#include "engine/supervision/supervisor.h"
#include "engine/system/baton.h"

namespace rankwise {

/// To be called from one thread, the owner's.
class Engine final : LinkListener {
 public:
  /// `notify` is called, on any thread, when there are events to take.
  Engine(Config config, Listener listener, std::function<void()> notify);
  /// Operations that have not ended never will, and their memory is let go.
  ~Engine();

  void open_group(GroupId id, std::vector<int> members);

  /// True if the operation has ended. If not, it must stay alive until an event says that it has.
  /// A `blocking` caller has nothing else to do, and keeps at it for longer.
  bool start(Operation& operation, bool blocking);
  /// Blocks for a while on an operation that `start` left unfinished. True if it has ended.
  bool wait(Operation& operation, Duration limit, bool lend_a_hand);
  /// The caller will not be back soon, so the background thread must not count on it.
  void step_back();

  void skip(GroupId id, uint64_t sequence, std::string_view reason);
  void fail(GroupId id, const Failure& failure);
  void parley(GroupId id, int rank, std::string bytes);
  /// Tells the other ranks that this process is ending by its own doing, and is not being killed.
  void announce_exit();
  std::vector<Event> take_events() { return events_.take(); }

  struct Connection {
    int rank;
    Medium medium;
    uint64_t messages_sent;
  };
  /// Those made so far.
  std::vector<Connection> connections();

 private:
  Group& open_group(GroupId id);
  void end(Operation& operation);
  void drive(const Operation& operation, Duration patience, bool renewable);
  Duration inline_patience();
  void make_room();
  Duration callers_spin() const { return shares_core_ ? Duration::zero() : spin_; }
  void hand_over(Operation& operation);

  /// One round of the progress loop. A quick one leaves out the sockets that nothing is awaited
  /// from.
  bool sweep(bool thorough);
  bool run_ready();
  void settle();
  void close_what_can_be();
  void fail_everything(const std::exception& error);

  void serve();
  bool work_in_background();
  Duration prepare_to_sleep(Poller& poller);
  void unwatch_links();

  Transfer* on_message(Link& link, const Announcement& message) override;
  void on_leave(Link& link, GroupId group, uint64_t collectives) override;
  void on_delivered(Link& link, GroupId group, bool received) override;
  void wake(Link& link) override;

  const Config config_;
  const Duration spin_;
  Baton baton_;
  Doorbell doorbell_;
  Events events_;
  Network network_;
  Runtime runtime_;
  Groups groups_;
  Supervisor supervisor_;

  size_t pending_ = 0;
  std::vector<Operation*> closes_;
  const Operation* callers_operation_ = nullptr;
  bool caller_was_here_ = false;
  bool background_napping_ = false;
  bool watching_links_ = false;
  unsigned rounds_ = 0;
  unsigned long_waits_to_skip_ = 0, long_wait_backoff_ = 0;
  bool shares_core_ = false;
  Time next_move_{};
  bool stopping_ = false;
  std::thread background_;
};

}  // namespace rankwise
