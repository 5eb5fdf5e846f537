// Makes a call's strided views contiguous, by pointing them at scratch memory while it runs.
#pragma once

#include <vector>

#include "engine/algorithms/algorithms.h"

namespace rankwise {

class Staging {
 public:
  Staging(Channel& channel, std::span<View> views);
  Staging(const Staging&) = delete;

  /// Before the algorithm runs, and after.
  Task load() { return staged_.empty() ? Task() : move(channel_, staged_, View::kRead); }
  Task store() { return staged_.empty() ? Task() : move(channel_, staged_, View::kWritten); }

 private:
  struct Staged {
    const View& view;
    std::byte* original;
    Buffer buffer;
  };

  static Task move(Channel& channel, const std::vector<Staged>& staged, View::Access direction);

  Channel& channel_;
  std::vector<Staged> staged_;
};

}  // namespace rankwise
