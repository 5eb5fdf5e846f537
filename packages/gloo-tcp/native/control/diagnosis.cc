#include "control/diagnosis.h"

#include <set>

namespace rankwise {

Diagnosis::Diagnosis(const Config& config, notices::FaultReport report, Time now)
    : deadline(now + tuning::kDiagnosis),
      config_(config),
      members_(report.members),
      report_(std::move(report)) {
  std::ranges::sort(report_.members);
}

std::vector<int> Diagnosis::to_ask() const {
  std::vector<int> ranks = report_.members;
  std::erase_if(ranks, [&](int rank) {
    const auto heard = replies_.find(rank);
    return heard != replies_.end() &&
           (report_.failure.code != FailureCode::kMismatch || heard->second.called >= sequence());
  });
  return ranks;
}

Failure Diagnosis::verdict() const {
  // A timeout may turn out to be a mismatch that there was no time to notice.
  const Failure mismatch = mismatch_verdict();
  if (!mismatch.ranks.empty()) return mismatch;
  return report_.failure.code == FailureCode::kTimeout ? timeout_verdict() : report_.failure;
}

// A call that takes any label counts as the most common of those that it agrees with.
std::map<std::string, std::vector<int>> Diagnosis::group_by_call() const {
  std::map<std::string, std::vector<int>> ranks_by_call, flexible;
  for (const auto& [rank, reply] : replies_) {
    if (!reply.call) continue;
    (reply.call->label.is_any() ? flexible : ranks_by_call)[describe(*reply.call)].push_back(rank);
  }
  const auto call_of = [&](const std::vector<int>& ranks) { return *replies_.at(ranks[0]).call; };
  for (const auto& [call, ranks] : flexible) {
    std::vector<int>* best = nullptr;
    for (auto& [other_call, others] : ranks_by_call) {
      if (agree(call_of(ranks), call_of(others)) && (!best || others.size() > best->size()))
        best = &others;
    }
    if (!best) best = &ranks_by_call[call];
    best->insert(best->end(), ranks.begin(), ranks.end());
    std::ranges::sort(*best);
  }
  return ranks_by_call;
}

// The ranks that differ from the most common call are at fault, or all of them in a tie.
Failure Diagnosis::mismatch_verdict() const {
  const auto ranks_by_call = group_by_call();
  if (ranks_by_call.size() < 2) return {};
  std::vector<CallVariant> variants;
  for (const auto& [call, ranks] : ranks_by_call) variants.push_back({ranks, call});
  std::ranges::sort(variants, std::greater(),
                    [](const CallVariant& variant) { return variant.ranks.size(); });
  const bool has_majority = variants[0].ranks.size() > variants[1].ranks.size();
  std::set<int> at_fault;
  for (const CallVariant& variant : std::span(variants).subspan(has_majority)) {
    at_fault.insert(variant.ranks.begin(), variant.ranks.end());
  }
  return {FailureCode::kMismatch,
          {at_fault.begin(), at_fault.end()},
          describe_mismatch(sequence(), variants)};
}

std::vector<int> Diagnosis::late_for_collective() const {
  std::vector<int> late;
  for (const auto& [rank, reply] : replies_) {
    if (reply.called < sequence()) late.push_back(rank);
  }
  return late.empty() ? to_ask() : late;
}

std::vector<int> Diagnosis::ends_of_waiting_chains() const {
  std::set<int> seen, ends;
  for (std::vector<int> next = report_.awaited; !next.empty();) {
    const int rank = next.back();
    next.pop_back();
    if (!seen.insert(rank).second) continue;
    const auto heard = replies_.find(rank);
    if (heard == replies_.end() || heard->second.awaited.empty()) {
      ends.insert(rank);
    } else {
      next.insert(next.end(), heard->second.awaited.begin(), heard->second.awaited.end());
    }
  }
  return {ends.begin(), ends.end()};
}

// Other ranks may have hints too, but about calls that this one does not wait for.
std::string Diagnosis::find_hint(const std::vector<int>& at_fault) const {
  if (!report_.hint.empty()) return report_.hint;
  for (const std::vector<int>* ranks : {&report_.awaited, &at_fault}) {
    for (const int rank : *ranks) {
      const auto heard = replies_.find(rank);
      if (heard != replies_.end() && !heard->second.hint.empty()) return heard->second.hint;
    }
  }
  return {};
}

Failure Diagnosis::timeout_verdict() const {
  constexpr size_t kMostDetailed = 8;
  Failure failure = report_.failure;
  failure.ranks = sequence() != 0 ? late_for_collective() : ends_of_waiting_chains();
  if (failure.ranks.empty()) {
    failure.ranks = report_.awaited;
    failure.message += sequence() != 0
                           ? ". Every rank had made the call, but it had not finished with "
                           : ". The ranks wait for each other, starting with ";
    failure.message += describe_ranks(failure.ranks) + ":";
  } else {
    failure.message += ". It is held up by " + describe_ranks(failure.ranks) + ":";
  }
  for (const int rank : slice(std::span(failure.ranks), 0, kMostDetailed)) {
    const auto heard = replies_.find(rank);
    failure.message += "\n  " + config_.name(rank) + " " +
                       (heard == replies_.end() ? "does not answer" : heard->second.last_call);
  }
  if (const std::string hint = find_hint(failure.ranks); !hint.empty())
    failure.message += "\n" + hint;
  failure.message +=
      "\nSee what keeps it from making the call, or raise the timeout if it is only slow.";
  return failure;
}

}  // namespace rankwise
