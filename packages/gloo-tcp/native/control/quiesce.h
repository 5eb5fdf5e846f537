// The rule that all ranks halt before any aborts its data plane.
//
// An aborted NCCL kernel stops waiting and passes on whatever it has, so a peer's kernel can end
// with wrong data and no error. A rank therefore takes a finished job for a result only while it
// holds a lease, and aborts only once the others have halted, or have been silent for longer than a
// lease lasts.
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
  bool is_over(Group& group, Duration verdict_skew, Time now) const {
    const Runtime& runtime = group.runtime();
    return since_ != kNever && std::ranges::all_of(group.members(), [&](int peer) {
             const PeerState state = runtime.network.state(peer);
             if (peer == runtime.config.rank || halted_.contains(peer) ||
                 group.closing().has_left(peer) || state == PeerState::kDead) {
               return true;
             }
             // A rank behind a cut link is told nothing, but gives up by itself.
             const Duration skew = state == PeerState::kSilent ? verdict_skew : Duration::zero();
             return now - since_ >= 2 * tuning::kLeaseTerm + skew;
           });
  }

 private:
  Time since_ = kNever;
  std::set<int> halted_;
};

}  // namespace rankwise
