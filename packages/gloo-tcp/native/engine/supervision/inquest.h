// Finds whose fault a complaint is about. The rank that notices often sees only a bystander.
#pragma once

#include <map>

#include "engine/config.h"
#include "engine/supervision/notices.h"

namespace rankwise {

class Inquest {
 public:
  Inquest(const Config& config, notices::Accusation accusation);

  uint64_t sequence() const { return accusation_.sequence; }
  void hear(int rank, notices::Testimony testimony) { testimonies_[rank] = std::move(testimony); }
  /// For a member that is gone, and so will not answer.
  void excuse(int rank) { std::erase(accusation_.members, rank); }
  /// Who has not answered, or has yet to make the disputed call and so to take a side.
  std::vector<int> to_question() const;
  Failure verdict() const;

 private:
  Failure mismatch_verdict() const;
  Failure timeout_verdict() const;
  std::vector<int> late_for_collective() const;
  std::vector<int> ends_of_waiting_chains() const;

  const Config& config_;
  notices::Accusation accusation_;
  std::map<int, notices::Testimony> testimonies_;
};

}  // namespace rankwise
