// Makes a call's strided views contiguous, by pointing them at scratch memory while it runs.
#pragma once

#include <vector>

#include "collectives/collectives.h"

namespace rankwise {

class Staging {
 public:
  Staging(Context& context, std::span<View> views);
  Staging(const Staging&) = delete;

  /// `load` packs the inputs before the algorithm runs, and `store` unpacks the outputs after it.
  Task load() { return staged_.empty() ? Task() : move(context_, staged_, RANKWISE_READ); }
  Task store() { return staged_.empty() ? Task() : move(context_, staged_, RANKWISE_WRITTEN); }

 private:
  struct Staged {
    const View& view;
    std::byte* original;
    Buffer buffer;
  };

  static Task move(Context& context, const std::vector<Staged>& staged, rankwise_access direction);

  Context& context_;
  std::vector<Staged> staged_;
};

}  // namespace rankwise
