#include "engine/supervision/inquest.h"

#include <set>

namespace rankwise {

Inquest::Inquest(const Config& config, notices::Accusation accusation)
    : config_(config), accusation_(std::move(accusation)) {
  std::ranges::sort(accusation_.members);
}

std::vector<int> Inquest::to_question() const {
  std::vector<int> ranks = accusation_.members;
  std::erase_if(ranks, [&](int rank) {
    const auto heard = testimonies_.find(rank);
    return heard != testimonies_.end() && (accusation_.failure.code != FailureCode::kMismatch ||
                                           heard->second.called >= sequence());
  });
  return ranks;
}

Failure Inquest::verdict() const {
  // A timeout may turn out to be a mismatch that there was no time to notice.
  const Failure mismatch = mismatch_verdict();
  if (!mismatch.ranks.empty()) return mismatch;
  return accusation_.failure.code == FailureCode::kTimeout ? timeout_verdict()
                                                           : accusation_.failure;
}

// The ranks outside the largest camp are at fault, or all of them where no camp is largest.
Failure Inquest::mismatch_verdict() const {
  std::map<std::string, std::vector<int>> camps;
  for (const auto& [rank, testimony] : testimonies_) {
    if (testimony.call) camps[describe(*testimony.call)].push_back(rank);
  }
  if (camps.size() < 2) return {};
  std::vector<Account> accounts;
  for (const auto& [call, ranks] : camps) accounts.push_back({ranks, call});
  std::ranges::sort(accounts, std::greater(),
                    [](const Account& account) { return account.ranks.size(); });
  const bool has_majority = accounts[0].ranks.size() > accounts[1].ranks.size();
  std::set<int> guilty;
  for (const Account& account : std::span(accounts).subspan(has_majority)) {
    guilty.insert(account.ranks.begin(), account.ranks.end());
  }
  return {FailureCode::kMismatch,
          {guilty.begin(), guilty.end()},
          describe_mismatch(sequence(), accounts)};
}

std::vector<int> Inquest::late_for_collective() const {
  std::vector<int> late;
  for (const auto& [rank, testimony] : testimonies_) {
    if (testimony.called < sequence()) late.push_back(rank);
  }
  return late.empty() ? to_question() : late;
}

std::vector<int> Inquest::ends_of_waiting_chains() const {
  std::set<int> seen, ends;
  for (std::vector<int> next = accusation_.awaited; !next.empty();) {
    const int rank = next.back();
    next.pop_back();
    if (!seen.insert(rank).second) continue;
    const auto heard = testimonies_.find(rank);
    if (heard == testimonies_.end() || heard->second.awaited.empty()) {
      ends.insert(rank);
    } else {
      next.insert(next.end(), heard->second.awaited.begin(), heard->second.awaited.end());
    }
  }
  return {ends.begin(), ends.end()};
}

Failure Inquest::timeout_verdict() const {
  constexpr size_t kMostDetailed = 8;
  Failure failure = accusation_.failure;
  failure.ranks = sequence() != 0 ? late_for_collective() : ends_of_waiting_chains();
  if (failure.ranks.empty()) {
    failure.ranks = accusation_.awaited;
    failure.message += sequence() != 0
                           ? ". Every rank had made the call, but it had not finished with "
                           : ". The ranks wait for each other, starting with ";
    failure.message += describe_ranks(failure.ranks) + ":";
  } else {
    failure.message += ". It is held up by " + describe_ranks(failure.ranks) + ":";
  }
  for (const int rank : slice(std::span(failure.ranks), 0, kMostDetailed)) {
    const auto heard = testimonies_.find(rank);
    failure.message += "\n  " + config_.name(rank) + " " +
                       (heard == testimonies_.end() ? "does not answer" : heard->second.last_call);
  }
  failure.message +=
      "\nSee what keeps it from making the call, or raise timeoutMs if it is only slow.";
  return failure;
}

}  // namespace rankwise
