// Guesses whether the caller of an async call will wait for it at once, as `await` does. Such a
// caller gains nothing from having its thread back, or from the background thread's being woken.
#pragma once

#include <algorithm>
#include <utility>

#include "engine/tuning.h"
#include "system/clock.h"

namespace rankwise {

class WaitPredictor {
 public:
  void on_left_pending(Time now) {
    if (std::exchange(left_at_, now) != kNever) streak_ = 0;
    credit_ = 0;
  }

  void on_wait() {
    if (left_at_ == kNever) return;
    prompt_ = Clock::now() - std::exchange(left_at_, kNever) < tuning::kPromptWait;
    streak_ = prompt_ ? std::min(streak_ + 1, kLongestStreak) : 0;
    credit_ = streak_ > 1 ? 1u << streak_ : 0;
  }

  void on_finished_in_background() { prompt_ = false; }

  /// Whether the last wait came right after its call.
  bool expects_wait() const { return prompt_; }

  /// Whether so many calls in a row were awaited at once that the next may be run as if it had
  /// been. That hides what the caller would have done, so the credit runs out, and has to be earned
  /// again.
  bool take_credit() { return credit_ > 0 && credit_-- > 0; }

 private:
  static constexpr unsigned kLongestStreak = 4;

  Time left_at_ = kNever;  ///< Until the caller next waits.
  bool prompt_ = false;
  unsigned streak_ = 0, credit_ = 0;
};

}  // namespace rankwise
