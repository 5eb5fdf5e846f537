#include "group/topology.h"

#include <algorithm>
#include <functional>

namespace rankwise {

std::set<int> first_neighbours(int rank, int size) {
  std::set<int> neighbours;
  for (int distance = 1; distance < size; distance += size <= tuning::kTeamSize ? 1 : distance) {
    neighbours.insert((rank + distance) % size);
    neighbours.insert((rank + size - distance) % size);
  }
  return neighbours;
}

Topology::Topology(std::vector<int> hosts, int rank)
    : hosts_(std::move(hosts)),
      rank_(rank),
      spans_hosts_(std::ranges::adjacent_find(hosts_, std::not_equal_to()) != hosts_.end()) {}

const Plan& Topology::spread() {
  if (spread_.empty()) spread_ = make_plan(0, true, false);
  return spread_;
}

const Plan& Topology::tree(int root, bool slender) {
  Plan& plan = trees_[{root, slender}];
  if (plan.empty()) plan = make_plan(root, false, slender);
  return plan;
}

// Ranks that share a host team up first. Only when none do, teams reach across hosts.
std::vector<Topology::Ranks> Topology::make_teams(const Ranks& ranks, bool slender) const {
  std::vector<Ranks> runs;
  std::map<int, size_t> run_of_host;
  for (const int rank : ranks) {
    const auto [entry, is_new] = run_of_host.try_emplace(hosts_[rank], runs.size());
    if (is_new) runs.emplace_back();
    runs[entry->second].push_back(rank);
  }
  const bool across_hosts = runs.size() == ranks.size();
  if (across_hosts) runs = {ranks};
  const size_t most = across_hosts && slender ? 2 : tuning::kTeamSize;

  std::vector<Ranks> teams;
  for (const Ranks& run : runs) {
    const size_t count = (run.size() + most - 1) / most;
    for (size_t i = 0; i < count; i++) {
      teams.emplace_back(run.begin() + run.size() * i / count,
                         run.begin() + run.size() * (i + 1) / count);
    }
  }
  return teams;
}

Plan Topology::make_plan(int root, bool spread, bool slender) const {
  const int size = static_cast<int>(hosts_.size());
  Ranks ranks(size);
  for (int i = 0; i < size; i++) ranks[i] = (root + i) % size;

  Plan plan;
  while (true) {
    const std::vector<Ranks> teams = make_teams(ranks, slender);
    Level& level = plan.emplace_back();
    level.top = teams.size() == 1;
    level.shares = spread ? tuning::kTeamSize : 1;
    for (const Ranks& team : teams) {
      level.shares = std::min(level.shares, static_cast<int>(team.size()));
      if (const auto own = std::ranges::find(team, rank_); own != team.end()) {
        level.team = team;
        level.index = static_cast<int>(own - team.begin());
      }
    }
    if (level.top || level.index >= level.shares) return plan;
    ranks.clear();
    for (const Ranks& team : teams) ranks.push_back(team[level.index]);
  }
}

}  // namespace rankwise
