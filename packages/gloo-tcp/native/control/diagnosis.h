// Finds which ranks a fault report is really about. The rank that notices often sees only a
// bystander.
#pragma once

#include <map>

#include "control/notices.h"
#include "engine/config.h"
#include "engine/tuning.h"

namespace rankwise {

class Diagnosis {
 public:
  Diagnosis(const Config& config, notices::FaultReport report, Time now);

  uint64_t sequence() const { return report_.sequence; }
  void add_reply(int rank, notices::StatusReply reply) { replies_[rank] = std::move(reply); }
  /// For a member that is gone, and so will not answer.
  void remove(int rank) { std::erase(report_.members, rank); }
  /// The members that have not replied, or in a mismatch have yet to make the call in question.
  std::vector<int> to_ask() const;
  Failure verdict() const;
  const std::vector<int>& members() const { return members_; }

  const Time deadline;
  Time next_request{};

 private:
  std::map<std::string, std::vector<int>> group_by_call() const;
  Failure mismatch_verdict() const;
  Failure timeout_verdict() const;
  std::string find_hint(const std::vector<int>& at_fault) const;
  std::vector<int> late_for_collective() const;
  std::vector<int> ends_of_waiting_chains() const;

  const Config& config_;
  const std::vector<int> members_;
  notices::FaultReport report_;
  std::map<int, notices::StatusReply> replies_;
};

}  // namespace rankwise
