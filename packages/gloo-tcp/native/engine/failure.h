// Why a group can no longer be used.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace rankwise {

/// On the wire, and repeated in src/failure.ts.
enum class FailureCode : uint8_t { kMismatch, kPeerLost, kTimeout, kAborted, kBackend };

struct Failure {
  FailureCode code = FailureCode::kBackend;
  std::vector<int> ranks;  ///< Those at fault, as world ranks, like all ranks in `message`.
  std::string message;
};

}  // namespace rankwise
