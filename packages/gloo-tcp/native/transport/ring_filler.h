// How to store into a ring. Between cores that share no cache, such as those of two sockets or
// chiplets, taking each line back from the reader is twice as slow as going through memory. The
// scheduler or the hypervisor can change that at any time, so now and then both ways are timed.
// A string copy takes no lines back, and needs neither.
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
  static constexpr unsigned kFillsPerTrial = 32;
  static constexpr int kMostVotes = 4;

  [[gnu::noinline]] void fill_step(std::byte* to, ConstBytes from) {
    if (has_quick_string_copy()) return copy_long(to, from);
    if (fills_++ % kFillsPerTrial == 0) return hold_trial(to, from);
    votes_ > 0 ? copy_past_cache(to, from) : copy_bytes(to, from);
  }

  void hold_trial(std::byte* to, ConstBytes from) {
    const size_t half = from.size() / 2;
    const Time start = Clock::now();
    copy_bytes(to, from.first(half));
    const Time middle = Clock::now();
    copy_past_cache(to + half, from.subspan(half));
    // Going through memory costs the reader something too, so it has to win clearly.
    const bool far = 2 * (middle - start) > 3 * (Clock::now() - middle);
    votes_ = std::clamp(votes_ + (far ? 1 : -1), 1 - kMostVotes, kMostVotes);
  }

  unsigned fills_ = 0;
  int votes_ = 1 - kMostVotes;
};

}  // namespace rankwise
