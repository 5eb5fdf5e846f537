// Arranges a group in levels of small teams, so that a rank has O(log W) peers and each byte
// crosses between two hosts once.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "engine/tuning.h"

namespace rankwise {

/// The ranks that one connects to at the start: all in a small job, and otherwise those at
/// distances that are powers of two, which keep the ranks connected even when a few are lost.
std::set<int> first_neighbours(int rank, int size);

struct Level {
  std::vector<int> team;
  int index = 0;  ///< This rank's, in `team`.
  /// The first `shares` members of each team go on to the next level, each with a share of the
  /// data.
  int shares = 1;
  bool top = false;  ///< This team is the only one left.
};

/// The levels that this rank takes part in, from the bottom.
using Plan = std::vector<Level>;

class Topology {
 public:
  /// `hosts` is by rank in the group.
  Topology(std::vector<int> hosts, int rank);

  bool spans_hosts() const { return spans_hosts_; }
  bool is_one_local_team() const { return !spans_hosts_ && hosts_.size() <= tuning::kTeamSize; }

  /// As many shares as the teams allow: all ranks share the work.
  const Plan& spread();
  /// One share: a tree. A `slender` one is binary between hosts, to spare the root's bandwidth.
  const Plan& tree(int root, bool slender = false);

 private:
  using Ranks = std::vector<int>;

  Plan make_plan(int root, bool spread, bool slender) const;
  std::vector<Ranks> make_teams(const Ranks& ranks, bool slender) const;

  const std::vector<int> hosts_;
  const int rank_;
  bool spans_hosts_;
  Plan spread_;
  std::map<std::pair<int, bool>, Plan> trees_;
};

}  // namespace rankwise
