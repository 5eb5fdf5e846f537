// The rule that all ranks halt before any aborts its data plane.
//
// An aborted NCCL kernel stops waiting and passes on whatever it has, so a peer's kernel can end
// with wrong data and no error. A rank therefore takes a finished job for a result only while it
// holds a lease, which it renews only while it hears every peer. It aborts only once the others
// have halted, or have been silent for longer than a lease lasts.
#pragma once

#include <set>

#include "group/group.h"

namespace rankwise {

class Lease {
 public:
  /// The holder must read its control sockets between two renewals. The term runs from the earlier
  /// one, since a process that was frozen may renew before it reads.
  void renew(Time now) { expiry_ = std::exchange(renewed_, now) + tuning::kLeaseTerm; }
  bool holds(Time now) const { return now < expiry_; }

 private:
  Time renewed_ = Clock::now(), expiry_ = renewed_ + tuning::kLeaseTerm;
};

class Quiesce {
 public:
  /// This rank has told the others that it has halted.
  void begin(Time now) { since_ = now; }
  void on_halted(int peer) { halted_.insert(peer); }

  /// Whether no other member can still take a job of this group for a result.
  bool is_over(Group& group, Time now) const {
    const Runtime& runtime = group.runtime();
    if (since_ == kNever) return false;
    return now - since_ >= 2 * tuning::kLeaseTerm ||
           std::ranges::all_of(group.members(), [&](int peer) {
             return peer == runtime.config.rank || halted_.contains(peer) ||
                    group.closing().has_left(peer) ||
                    runtime.network.state(peer) == PeerState::kDead;
           });
  }

 private:
  Time since_ = kNever;
  std::set<int> halted_;
};

}  // namespace rankwise
