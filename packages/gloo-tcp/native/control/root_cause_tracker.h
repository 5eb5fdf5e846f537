// Traces a failure back to the one that set it off. A rank that meets a failure often exits or
// closes its other groups, whose members would otherwise blame it.
#pragma once

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "engine/call.h"
#include "engine/failure.h"
#include "engine/tuning.h"
#include "system/clock.h"

namespace rankwise {

class RootCauseTracker {
 public:
  void on_opened(GroupId group) { opened_[group] = Clock::now(); }
  void on_closed(GroupId group) { opened_.erase(group); }

  /// Any failure that this rank hears of, in whatever group.
  void note(const Failure& failure) {
    forget_old();
    // A loss fails many groups, and the last verdict may come after a shrink.
    if (std::ranges::any_of(recent_, [&](const Entry& e) { return e.failure.id == failure.id; }))
      return;
    recent_.push_back({Clock::now(), failure});
  }

  /// `failure` is that a member left of its own accord, or never made a call.
  Failure trace_back(GroupId group, Failure failure) {
    forget_old();
    const auto opened = opened_.find(group);
    if (opened == opened_.end()) return failure;
    // A failure from before the group was made, as by a shrink, is not its cause.
    const auto first = std::ranges::upper_bound(recent_, opened->second, {}, &Entry::time);
    if (first == recent_.end()) return failure;
    const Failure& root = first->failure;
    if (root.code == FailureCode::kPeerLost && failure.code == FailureCode::kPeerLost) return root;
    failure.message += "\nThe cause may be that another group failed just before: " + root.message;
    return failure;
  }

 private:
  struct Entry {
    Time time;
    Failure failure;
  };

  void forget_old() {
    while (!recent_.empty() && Clock::now() - recent_.front().time > tuning::kRootCauseWindow)
      recent_.pop_front();
  }

  std::deque<Entry> recent_;
  std::unordered_map<GroupId, Time> opened_;
};

}  // namespace rankwise
