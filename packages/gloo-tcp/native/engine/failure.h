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
};

}  // namespace rankwise
