#include "control/liveness.h"

#include <algorithm>
#include <utility>

namespace rankwise {

void Liveness::merge(std::span<const uint32_t> counts, Duration gap, Time now) {
  for (size_t rank = 0; rank < counts.size(); rank++) {
    if (counts[rank] <= counts_[rank]) continue;
    counts_[rank] = counts[rank];
    Member& member = members_[rank];
    if (now - std::exchange(member.heard, now) > gap) member.heard_since = now;
  }
}

Liveness::Verdict Liveness::judge(Duration timeout, Time now) {
  members_[rank_].heard = now;
  std::vector<int> overdue, others;
  for (int rank = 0; rank < std::ssize(members_); rank++) {
    if (is_member(rank)) (now - silent_since(rank) >= timeout ? overdue : others).push_back(rank);
  }
  const auto witnesses_against = [&](int silent) -> size_t {
    return std::ranges::count_if(
        others, [&](int rank) { return last_heard(rank) - silent_since(silent) >= timeout; });
  };
  Verdict verdict;
  bool is_unanimous = true;
  for (const int rank : overdue) {
    const size_t witnesses = witnesses_against(rank);
    if (2 * witnesses > overdue.size() + others.size()) verdict.unheard.push_back(rank);
    is_unanimous &= witnesses == others.size();
  }
  if (!verdict.unheard.empty() || !is_unanimous) return verdict;
  return {overdue, others};
}

}  // namespace rankwise
