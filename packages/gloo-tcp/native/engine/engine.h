// The engine: one rank's connections and groups, and the progress loop that drives them.
//
// One rule says who runs that loop: the caller while it waits, and otherwise the background thread.
// A hop through another thread costs more than a whole small collective, and a second busy thread
// takes a core from another rank. Only the background thread ever sleeps on the sockets.
#pragma once

#include <thread>

#include "engine/supervision/supervisor.h"
#include "engine/system/progress_lock.h"
#include "engine/wait_predictor.h"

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
  bool start(Operation& operation);
  /// Blocks for a while on an operation that `start` left unfinished. True if it has ended.
  /// `notify` may not be called for the events so far, so take them.
  bool wait(Operation& operation);
  /// For a caller that waits in its event loop: makes progress for a slice, or until there are
  /// events, which it must then take. False if the background thread has taken over.
  bool progress();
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
  CallCounts counts(GroupId id);

 private:
  Group& open_group(GroupId id);
  void end(Operation& operation);
  void fail_everything(const std::exception& error);

  // The caller's side, in engine_caller.cc.
  enum class Stop { kDone, kSliceOver, kStalled };
  Stop drive(auto is_done, Duration idle_limit, Duration slice);
  Stop drive_and_collect(auto is_done, Duration idle_limit, Duration slice);
  Duration callers_spin() const { return shares_core_ ? Duration::zero() : spin_; }
  /// A caller whose last async call is still pending is starting several, and should not wait at
  /// each.
  bool waits_for(const Operation& operation) const {
    return operation.call().blocking || !last_detached_;
  }
  void drive_new(Operation& operation);
  void detach(Operation& operation);
  unsigned count_visits(unsigned count);
  void sweep_for_others();
  void hand_off();
  void make_room();

  /// One round of the progress loop. A quick one leaves out the sockets that nothing is awaited
  /// from.
  bool sweep(bool thorough);
  bool run_ready();
  /// Does what cannot be done from within a task or a link.
  void settle() {
    if (!runtime_.complaints.empty()) take_up_complaints();
    if (!closes_.empty()) close_what_can_be();
  }
  void take_up_complaints();
  void close_what_can_be();

  // The background thread's side, in engine_background.cc.
  void serve();
  bool work_in_background();
  unsigned new_visits() const { return caller_visits_ - visits_seen_; }
  void nap(Poller& poller, Time until);
  Duration prepare_to_sleep(Poller& poller);
  void unwatch_links();

  Transfer* on_message(Link& link, const Announcement& message) override;
  void on_leave(Link& link, GroupId group, uint64_t collectives) override;
  void on_delivered(Link& link, GroupId group, bool received) override;
  void wake(Link& link) override;

  const Config config_;
  const Duration spin_;
  const std::function<void()> notify_;
  Yielder yielder_;
  ProgressLock lock_{yielder_};
  Doorbell doorbell_;
  Events events_;
  Network network_;
  Runtime runtime_;
  Groups groups_;
  Supervisor supervisor_;

  size_t detached_ = 0;  ///< Pending operations, but for one that `start` is still driving.
  std::vector<Operation*> closes_;
  uint64_t events_pushed_ = 0;

  // These two are written under the lock. The background thread also reads them without it.
  std::atomic<bool> caller_is_driving_ = false;
  /// How often the caller has made progress.
  std::atomic<unsigned> caller_visits_ = 0;
  unsigned visits_seen_ = 0;  ///< When the background thread last looked, or was handed the work.
  bool caller_takes_events_ = false;
  const Operation* last_detached_ = nullptr;  ///< Null once it has ended.
  bool detached_lately_ = false;
  WaitPredictor predictor_;
  Time last_moved_{};
  unsigned rounds_ = 0, moves_ = 0;
  bool shares_core_ = false;
  Time next_move_{};

  bool background_napping_ = false;
  bool watching_links_ = false;
  bool stopping_ = false;
  std::thread background_;
};

}  // namespace rankwise
