// The time for which a finished kernel may be taken for a result.
//
// An aborted NCCL kernel stops waiting and passes on whatever it has, so a peer's kernel can end
// with wrong data and no error. Ranks therefore announce an abort, and go ahead only once the
// others have ended their leases, or have been silent for longer than a lease lasts.
#pragma once

#include <utility>

#include "waiting.h"

namespace rankwise {

class Lease {
 public:
  // Its holder must read the peers' messages between two renewals. The term runs from the earlier
  // one, since a process that was frozen may renew before it reads.
  void renew() { expiry_ = std::exchange(renewed_, Clock::now()) + kTerm; }
  void end() { expiry_ = Clock::time_point::min(); }
  bool holds() const { return Clock::now() < expiry_.load(); }

 private:
  // src/control/cease-fire.ts waits for twice as long.
  static constexpr std::chrono::milliseconds kTerm{500};

  Clock::time_point renewed_ = Clock::now();
  std::atomic<Clock::time_point> expiry_ = renewed_ + kTerm;
};

}  // namespace rankwise
