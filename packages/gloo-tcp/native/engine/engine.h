// The engine: one rank's connections and groups, and the progress loop that drives them.
//
// One rule says who runs that loop: the caller while it waits, and otherwise the background thread.
// A hop through another thread costs more than a whole small collective, and a second busy thread
// takes a core from another rank. Only the background thread ever sleeps on the sockets.
#pragma once

#include "control/supervisor.h"
#include "engine/wait_predictor.h"
#include "system/at_exit.h"
#include "system/progress_lock.h"

namespace rankwise {

/// rankwise.h documents its methods, and api.cc checks those arguments that need no group.
class Engine final : LinkListener {
 public:
  /// `notify` is called, on any thread, when there are events to take.
  Engine(Config config, Listener listener, std::function<void()> notify);
  /// Operations that have not ended never will, and their memory is let go.
  ~Engine();

  const Config& config() const { return config_; }
  Events& events() { return events_; }

  void open_group(GroupId id, std::vector<int> members);
  void attach(GroupId id, const rankwise_data_plane& hooks);
  void set_label(uint16_t number, std::string_view text);

  rankwise_status submit(const rankwise_call& record, rankwise_request*& request);
  /// Blocks for a while on an operation that `submit` left pending. True if it has ended.
  bool wait(Operation& operation);
  void cancel(Operation& operation);
  void release(Operation& operation);
  /// False if the background thread has taken over.
  bool progress();
  /// The caller will not be back soon, so the background thread must not count on it.
  void hand_off();

  void fail(GroupId id, const Failure& failure);
  void send_recovery(GroupId id, int rank, std::string bytes);
  void announce_exit();
  rankwise_statistics statistics(GroupId id);

 private:
  Group& open_group(GroupId id);
  void close_data_planes();
  void stop_background();
  void end(Operation& operation);
  void fail_everything(const std::exception& error);

  // The caller's side, in engine_caller.cc.
  enum class Stop { kDone, kSliceOver, kStalled };
  Stop drive(auto is_done, Duration idle_limit, Duration slice, bool may_spin = true);
  Stop drive_and_collect(auto is_done, Duration idle_limit, Duration slice);
  Duration callers_spin() const { return shares_core_ ? Duration::zero() : spin_; }
  /// A caller whose last async call is still pending is starting several, and should not wait at
  /// each.
  bool waits_for(const Operation& operation) const {
    return operation.call().blocking || !last_detached_;
  }
  void admit(Group& group, Operation& operation, const rankwise_call& record);
  void drive_new(Operation& operation);
  void look_once(Operation& operation);
  void drive_job(Operation& operation, std::shared_ptr<DataPlane> plane);
  void detach(Operation& operation);
  unsigned count_visits(unsigned count);
  void sweep_for_others();
  void wake_background();
  void make_room();

  /// One round of the progress loop. A quick one leaves out the sockets that nothing is awaited
  /// from.
  bool sweep(bool thorough);
  bool run_ready();
  /// Does what cannot be done from within a task or a link.
  void settle() {
    if (!runtime_.fault_reports.empty()) forward_fault_reports();
    if (!closes_.empty()) close_what_can_be();
  }
  void forward_fault_reports();
  void close_what_can_be();

  // The background thread's side, in engine_background.cc.
  void serve();
  bool work_in_background();
  unsigned new_visits() const { return caller_visits_ - visits_seen_; }
  void nap(Poller& poller, Time until);
  Duration prepare_to_sleep(Poller& poller);
  void unwatch_links();

  Transfer* on_message(Link& link, const Announcement& message) override;
  void on_leave(Link& link, GroupId group, uint64_t collectives, uint64_t last_job) override;
  void on_delivered(Link& link, GroupId group, bool received) override;
  void wake(Link& link) override;

  const Config config_;
  const Duration spin_;
  const Duration callers_idle_;  ///< How long a waiting caller keeps its core with nothing moving.
  const std::function<void()> notify_;
  Yielder yielder_;
  ProgressLock lock_{yielder_};
  Doorbell doorbell_;
  Events events_;
  RunningClock clock_;
  Network network_;
  Runtime runtime_;
  Groups groups_;
  Supervisor supervisor_;

  std::vector<std::shared_ptr<const Label>> labels_{1};  ///< By number. 0 is for no label.
  /// Used by every call that ends at once. `released_` stands in while a request has it.
  std::unique_ptr<Operation> spare_;
  std::atomic<Operation*> released_ = nullptr;
  std::atomic<bool> has_reports_ = false;  ///< From a data plane.

  size_t detached_ = 0;  ///< Pending operations, but for those that `submit` is still driving.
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
  scheduler::Thread background_;
  std::optional<AtExit> at_exit_;
};

}  // namespace rankwise
