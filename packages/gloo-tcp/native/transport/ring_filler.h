// Picks ordinary or non-temporal stores for filling a ring. An ordinary store first fetches its
// cache line from the reader, which is slow if the two cores share no cache. Ranks can be moved at
// any time, so both kinds are timed now and then. A quick `rep movsb` fetches no line, and is used
// wherever the CPU has one.
#pragma once

#include <algorithm>

#include "engine/tuning.h"
#include "kernels/copy.h"
#include "system/clock.h"

namespace rankwise {

class RingFiller {
 public:
  void fill(std::byte* to, ConstBytes from) {
    if (from.size() < tuning::kRingStepBytes) return copy_bytes(to, from);
    fill_step(to, from);
  }

 private:
  [[gnu::noinline]] void fill_step(std::byte* to, ConstBytes from) {
    if (has_quick_string_copy()) return copy_long(to, from);
    if (fills_++ % tuning::kRingFillsPerTrial == 0) return time_both(to, from);
    score_ > 0 ? copy_past_cache(to, from) : copy_bytes(to, from);
  }

  void time_both(std::byte* to, ConstBytes from) {
    const size_t half = from.size() / 2;
    const Time start = Clock::now();
    copy_bytes(to, from.first(half));
    const Time middle = Clock::now();
    copy_past_cache(to + half, from.subspan(half));
    const bool past_cache_won =
        middle - start > tuning::kPastCachePenalty * (Clock::now() - middle);
    score_ = std::clamp(score_ + (past_cache_won ? 1 : -1), 1 - tuning::kRingTrialsKept,
                        tuning::kRingTrialsKept);
  }

  unsigned fills_ = 0;
  int score_ = 1 - tuning::kRingTrialsKept;
};

}  // namespace rankwise
