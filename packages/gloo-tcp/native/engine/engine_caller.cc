// The caller's side of the engine: it starts calls, and makes progress for as long as it waits.
#include "engine/engine.h"

#include "engine/validate.h"

namespace rankwise {

Engine::Stop Engine::drive(auto is_done, Duration idle_limit, Duration slice, bool may_spin) {
  constexpr unsigned kThoroughEvery = 8, kMovesPerReading = 8;
  caller_is_driving_.store(true, std::memory_order_relaxed);
  SpinWait idle(yielder_, may_spin ? callers_spin() : Duration::zero(), idle_limit);
  Stop stop = Stop::kDone;
  try {
    for (Time until = kNever; !is_done(); lock_.offer()) {
      const bool moved = sweep(++rounds_ % kThoroughEvery == 0);
      if (is_done()) break;
      if (moved) {
        idle.reset();
        if (++moves_ % kMovesPerReading != 0) continue;
        const Time now = Clock::now();
        until = std::min(until, now + slice);
        if (now < until) continue;
      } else if (idle.wait()) {
        continue;
      }
      stop = moved ? Stop::kSliceOver : Stop::kStalled;
      break;
    }
  } catch (const std::exception& error) {
    fail_everything(error);
  }
  caller_is_driving_.store(false, std::memory_order_relaxed);
  if (idle.has_yielded()) make_room();
  // Other calls may have moved too, and a background thread that sleeps on them would not know.
  if (detached_ > 0 && !background_napping_) doorbell_.ring();
  return stop;
}

/// For a caller that has come back to wait, and will take the events itself.
Engine::Stop Engine::drive_and_collect(auto is_done, Duration idle_limit, Duration slice) {
  caller_takes_events_ = true;
  const Stop stop = drive(is_done, idle_limit, slice);
  caller_takes_events_ = false;
  // A slice of waiting moves the pending calls as well as any loop of calls does.
  count_visits(tuning::kTightLoopCalls);
  return stop;
}

/// Loads and numbers the call, or throws and changes nothing.
void Engine::admit(Group& group, Operation& operation, const rankwise_call& record) {
  Call& call = operation.load(record);
  validate(call, group.rank(), static_cast<int>(group.members().size()), operation.envelope);
  const Method method{call.method};
  const uint64_t last = group.history().called();
  if (has(method, kUnnumbered)) {
    require(call.sequence == 0, "only a collective has a sequence number");
  } else if (call.sequence == 0) {
    call.sequence = operation.envelope.sequence = last + 1;
  } else {
    require(call.sequence > last || method == Method::kSkipped, "sequence numbers must rise");
  }
  require(!group.close_submitted, "the group is being closed");
  require(call.job == 0 || (group.data_plane() && !group.has_job(call.job)),
          "a job needs a data plane, and a number that is not in use");
  require(call.label == 0 || (call.label < labels_.size() && labels_[call.label]),
          "the label has not been set");

  group.close_submitted = method == Method::kClose;
  operation.has_received = false;
  if (has(method, kTransfers)) {
    const bool reports = has(method, kObjects | kMayGiveUp);
    for (const View& view : call.views())
      operation.has_received |=
          view.access == RANKWISE_WRITTEN && (reports || view.peer == kAnyRank);
  }
  if (operation.shared_label != labels_[call.label]) operation.shared_label = labels_[call.label];
  if (has(method, kInternal)) return;
  rankwise_statistics& statistics = group.statistics();
  statistics.calls++;
  statistics.labelled_calls += call.label != 0;
  statistics.async_calls += !call.blocking;
}

[[gnu::flatten]] rankwise_status Engine::submit(const rankwise_call& record,
                                                rankwise_request*& request) {
  const std::lock_guard lock(lock_);
  Group& group = open_group(record.group);
  if (!spare_) [[unlikely]] {
    Operation* const released = released_.exchange(nullptr);
    spare_.reset(released ? released : new Operation);
  }
  admit(group, *spare_, record);
  Operation& operation = *spare_.release();
  const Method method = operation.envelope.method;
  try {
    runtime_.caller_spins = waits_for(operation) && callers_spin() > Duration::zero();
    if (method == Method::kClose) [[unlikely]] {
      closes_.push_back(&operation);
      group.for_each_pending([&group](Operation& pending) { group.cancel(pending); });
    } else {
      group.submit(operation);
    }
    settle();
  } catch (const std::exception& error) {
    fail_everything(error);
  }
  runtime_.caller_spins = false;
  if (!operation.ended) drive_new(operation);
  request = &operation;
  if (!operation.ended) {
    detach(operation);
    return RANKWISE_PENDING;
  }
  // Calls that end at once read no other traffic, and in a tight loop keep the background thread
  // away.
  if (count_visits(1) % tuning::kTightLoopCalls == 0) sweep_for_others();
  if (operation.has_received || operation.failure) return RANKWISE_ENDED;
  request = nullptr;
  spare_.reset(&operation);
  return RANKWISE_OK;
}

void Engine::cancel(Operation& operation) {
  const std::lock_guard lock(lock_);
  require(operation.may_give_up(), "only a probe or a listener can be cancelled");
  if (operation.ended) return;
  open_group(operation.call().group).cancel(operation);
  sweep_for_others();
}

// Without the lock, which would stall the background thread once for each of many pending calls.
void Engine::release(Operation& operation) {
  require(!operation.detached || events_.withdraw(operation), "the request has not ended");
  operation.set_verdict(nullptr);
  operation.objects.clear();
  delete released_.exchange(&operation);
}

[[gnu::noinline]] void Engine::drive_new(Operation& operation) {
  const auto has_ended = [&operation] { return operation.ended; };
  if (operation.call().timeout_ms == 0) return look_once(operation);
  if (operation.call().job != 0) {
    const auto& plane = open_group(operation.call().group).data_plane();
    if (plane->takes_callers_thread()) return drive_job(operation, plane);
  }
  if (operation.call().blocking) {
    operation.stalled = drive(has_ended, callers_idle_, tuning::kBlockingSlice) == Stop::kStalled;
  } else if (operation.call().bytes() <= tuning::kInlineBytes) {
    // Giving up just before a peer is back from its event loop would make that peer late in turn.
    const Duration idle =
        predictor_.expects_wait() ? Duration(tuning::kInlineSlice) : tuning::kSpin;
    drive(has_ended, waits_for(operation) ? idle : Duration::zero(), tuning::kInlineSlice);
  } else if (predictor_.take_credit()) {
    drive(has_ended, tuning::kInlineSlice, tuning::kInlineSlice);
  }
}

// A call that does not wait must still see what has arrived, which no thread may have read yet.
void Engine::look_once(Operation& operation) {
  const Time until = Clock::now() + tuning::kEventLoopSlice;
  try {
    while (!operation.ended && sweep(true) && Clock::now() < until) continue;
  } catch (const std::exception& error) {
    fail_everything(error);
  }
  if (!operation.ended) open_group(operation.call().group).cancel(operation);
  sweep_for_others();
}

// The lock is let go, so that timeouts and aborts go on while the data plane blocks this thread.
// Another thread may close the group meanwhile, which is why this one has a share in the plane.
[[gnu::noinline]] void Engine::drive_job(Operation& operation, std::shared_ptr<DataPlane> plane) {
  const auto lend_thread = [&](bool is_last) {
    lock_.unlock();
    plane->progress(is_last);
    lock_.lock();
  };
  const auto has_ended = [&, round = rounds_ - 1]() mutable {
    if (operation.ended || round == rounds_) return operation.ended;
    lend_thread(false);
    round = rounds_;
    if (has_reports_.load(std::memory_order_relaxed)) sweep(false);
    return operation.ended;
  };
  // It yields from the start, since a data plane has threads of its own that may need this core.
  if (operation.call().blocking) {
    operation.stalled =
        drive(has_ended, callers_idle_, tuning::kBlockingSlice, false) == Stop::kStalled;
  }
  lend_thread(true);
}

[[gnu::noinline]] void Engine::detach(Operation& operation) {
  operation.detached = detached_lately_ = true;
  detached_++;
  last_detached_ = &operation;
  last_moved_ = Clock::now();
  predictor_.on_left_pending(last_moved_);
  if (operation.envelope.method != Method::kClose)
    supervisor_.time(operation, clock_.at(last_moved_));
  // Waking the background thread is wasted on a caller that is about to wait. Should it not wait
  // after all, that thread's nap soon ends.
  const bool can_nap_on = background_napping_ && predictor_.expects_wait() && !operation.stalled;
  // It may nap until the next tick, and so has to hear of an earlier deadline.
  if (!can_nap_on || from_milliseconds(operation.call().timeout_ms) < tuning::kTick)
    wake_background();
}

unsigned Engine::count_visits(unsigned count) {
  const unsigned visits = caller_visits_.load(std::memory_order_relaxed) + count;
  caller_visits_.store(visits, std::memory_order_relaxed);
  return visits;
}

[[gnu::noinline]] void Engine::sweep_for_others() {
  const unsigned round = rounds_;
  drive([&] { return rounds_ != round; }, Duration::zero(), Duration::zero());
}

void Engine::wake_background() {
  visits_seen_ = caller_visits_;
  doorbell_.ring();
}

bool Engine::wait(Operation& operation) {
  if (!operation.stalled) {
    const std::lock_guard lock(lock_);
    predictor_.on_wait();
    const Stop stop = drive_and_collect([&operation] { return operation.ended; }, callers_idle_,
                                        tuning::kBlockingSlice);
    if (stop != Stop::kStalled) return operation.ended;
    operation.stalled = true;
    wake_background();
  }
  return events_.wait_for_end(operation, tuning::kBlockingSlice);
}

bool Engine::progress() {
  const std::lock_guard lock(lock_);
  // A wait counts even if the background thread was first. That thread would otherwise be woken for
  // the next call too, and be first again.
  predictor_.on_wait();
  if (!events_.empty()) return true;
  const uint64_t events = events_pushed_;
  const unsigned moves = moves_;
  const Stop stop = drive_and_collect([&] { return events_pushed_ != events; },
                                      tuning::kEventLoopIdle, tuning::kEventLoopSlice);
  const Time now = Clock::now();
  if (stop != Stop::kStalled || moves_ != moves) last_moved_ = now;
  if (stop != Stop::kStalled) return true;
  if (now - last_moved_ < callers_idle_ && !yielder_.is_crowded(now)) return true;
  wake_background();
  return false;
}

void Engine::hand_off() {
  const std::lock_guard lock(lock_);
  visits_seen_ = caller_visits_;
  if (detached_ > 0 && background_napping_) doorbell_.ring();
}

// Of two ranks that wait for each other on one core although each could have its own, one moves.
void Engine::make_room() {
  const int core = spin_ > Duration::zero() ? platform::current_core() : -1;
  if (core < 0) return;
  const Time now = Clock::now();
  bool should_move = shares_core_ = false;
  for (const Peer* peer : network_.peers()) {
    Transport* const transport = peer->link.transport();
    if (peer->rank == config_.rank || !transport || !transport->shares_core(core, now)) continue;
    shares_core_ = true;
    should_move |= peer->rank < config_.rank;
  }
  if (!should_move || now < next_move_) return;
  next_move_ = now + tuning::kMoveInterval;
  platform::leave_core(core);
}

}  // namespace rankwise
