// Why a group can no longer be used.
#pragma once

#include <string>
#include <vector>

#include "engine/ops.h"

namespace rankwise {

struct Failure {
  FailureCode code = FailureCode::kBackend;
  std::vector<int> ranks;  ///< Those at fault, as world ranks, like all ranks in `message`.
  std::string message;
  uint64_t id = 0;  ///< Left 0 by a fault that can fail only one group, until that fails.
};

enum class Loss : uint64_t { kRank = 1, kLink, kEarlyClose };

/// A loss can fail many groups. Each rank that finds it gives it the same id.
inline Failure peer_lost(Loss loss, std::vector<int> ranks, std::string message) {
  auto id = static_cast<uint64_t>(loss);
  for (const int rank : ranks) id = id * 0x9e3779b97f4a7c15 + rank;
  return {FailureCode::kPeerLost, std::move(ranks), std::move(message), id};
}

/// The failure that a group ends with, also in the form that rankwise.h gives it.
struct Verdict : rankwise_failure {
  explicit Verdict(Failure given) : failure(std::move(given)) {
    static_cast<rankwise_failure&>(*this) = {sizeof(rankwise_failure),
                                             static_cast<uint32_t>(failure.code),
                                             failure.id,
                                             failure.message.c_str(),
                                             failure.ranks.data(),
                                             static_cast<uint32_t>(failure.ranks.size())};
  }
  Verdict(const Verdict&) = delete;

  const Failure failure;
};

}  // namespace rankwise
