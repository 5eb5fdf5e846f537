// The releases of NCCL that changed what the doubles imitate, as version codes.
#pragma once

namespace doubles {

// Inside a group, ncclCommAbort only raises the abort flags, and ncclGroupEnd frees.
inline constexpr int kGroupedAbort = 22200;
// A collective connects at the first use of each algorithm, and not as its communicator is made.
inline constexpr int kRuntimeConnect = 22200;
// That connecting has a thread on a non-blocking communicator, as every launch then does, and may
// fail without a crash.
inline constexpr int kBackgroundLaunch = 22300;
inline constexpr int kShrink = 22700;
inline constexpr int kRevoke = 22807;
inline constexpr int kOneRankTailFixed = 22907;

}  // namespace doubles
