// Who has been heard from, by any route, and whom that shows to be lost. It does no I/O.
//
// Each rank counts its heartbeats, and each heartbeat carries the highest count that its sender
// knows for every rank (van Renesse et al., 1998). So a rank is silent here only if it is silent to
// all who can be heard from here. A rank that is heard a whole timeout after another last was is a
// witness to that silence. It takes a majority of witnesses to expel a rank: fewer may be the ones
// cut off.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "system/clock.h"

namespace rankwise {

class Liveness {
 public:
  /// A rank's last count, when its engine stops in order.
  static constexpr uint32_t kDeparted = std::numeric_limits<uint32_t>::max();

  struct Verdict {
    std::vector<int> unheard;
    /// The witnesses, this rank included, if they are no majority. Otherwise empty.
    std::vector<int> minority;
  };

  Liveness(int rank, int size, Time now)
      : rank_(rank), counts_(size), members_(size, {now, now, now}) {}

  const std::vector<uint32_t>& beat() {
    counts_[rank_]++;
    return counts_;
  }
  const std::vector<uint32_t>& depart() {
    counts_[rank_] = kDeparted;
    return counts_;
  }
  /// A count that rises after more than `gap` starts a new run of heartbeats.
  void merge(std::span<const uint32_t> counts, Duration gap, Time now);
  /// The rank's silence before `time` does not count.
  void excuse_until(int rank, Time time) { members_[rank].excused_until = time; }
  /// The rank is neither judged nor a witness any more.
  void remove(int rank) { members_[rank].is_removed = true; }

  bool is_member(int rank) const { return !members_[rank].is_removed; }
  bool has_departed(int rank) const { return counts_[rank] == kDeparted; }
  Time last_heard(int rank) const { return members_[rank].heard; }
  /// How long the rank's latest run of heartbeats has lasted.
  Duration heard_for(int rank) const { return members_[rank].heard - members_[rank].heard_since; }
  Time silent_since(int rank) const {
    return std::max(members_[rank].heard, members_[rank].excused_until);
  }

  /// Nobody is `unheard` while it is still open which side of a silence is the larger.
  Verdict judge(Duration timeout, Time now);

 private:
  struct Member {
    Time heard, heard_since, excused_until;
    bool is_removed = false;
  };

  const int rank_;
  std::vector<uint32_t> counts_;
  std::vector<Member> members_;
};

}  // namespace rankwise
