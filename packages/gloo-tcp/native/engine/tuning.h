// Every size and time that the engine's behaviour turns on. Ranks must agree on the sizes, so
// changing one changes the wire version.
#pragma once

#include <chrono>
#include <cstddef>

namespace rankwise::tuning {

using namespace std::chrono_literals;
inline constexpr size_t KiB = 1024;
inline constexpr size_t MiB = 1024 * KiB;

// Algorithms.

/// The most ranks that talk to each other directly. Larger groups work in levels of such teams.
inline constexpr int kTeamSize = 8;
/// An allReduce that sends a team no more than this in all takes one round instead of two.
inline constexpr size_t kExchangeBytes = 32 * KiB;
/// Up to here a call is bound by latency, and uses the fewest messages rather than the fewest
/// bytes.
inline constexpr size_t kSmallBytes = 8 * KiB;
/// Pipelined algorithms send pieces of this size, which stay in the cache between copy and reduce.
inline constexpr size_t kPieceBytes = 128 * KiB;
/// On one host an allReduce's pieces shrink as the ranks grow, to stay this large together.
inline constexpr size_t kLocalSegmentBytes = 256 * KiB;
/// Pieces in flight to each peer: few on one host to spare the cache, more to fill a network.
inline constexpr int kLocalWindow = 2;
inline constexpr int kNetworkWindow = 16;
/// Coalesced tensors below this size are joined, and reduced as one.
inline constexpr size_t kCoalesceBytes = 256 * KiB;
/// Local copies pause after this much, so that messages and heartbeats keep moving.
inline constexpr size_t kCopySliceBytes = 1 * MiB;

/// A copy of this much would only flush the cache, and so writes past it.
inline constexpr size_t kPastCacheBytes = 8 * MiB;

// Channels.

/// A message up to this size goes without waiting for its receive.
inline constexpr size_t kEagerBytes = 256 * KiB;
/// How much of one peer's eager messages may be unreceived, each counted with its bookkeeping.
inline constexpr size_t kEagerCredit = 8 * MiB;
inline constexpr size_t kMessageOverhead = 512;
/// A larger message goes in chunks, so that others can pass between them.
inline constexpr size_t kChunkBytes = 1 * MiB;

// Transports.

inline constexpr size_t kRingCells = 512;
/// A ring's bulk area is a power of two. Those of a host should all fit its cache together.
constexpr size_t ring_bytes(int ranks_on_host) {
  return ranks_on_host <= 3 ? 512 * KiB : 128 * KiB;
}
/// A ring's reader may start on a message once this much of it is in.
inline constexpr size_t kRingStepBytes = 32 * KiB;
/// After a message of up to this size, a ring's writer prefetches the room for another.
inline constexpr size_t kRingClaimBytes = 2 * KiB;
/// Reading ahead saves a system call per small message.
inline constexpr size_t kSocketReadAheadBytes = 16 * KiB;
/// Scratch memory that is kept for reuse.
inline constexpr size_t kBufferCacheBytes = 32 * MiB;

// Waiting.

/// Spin this long before yielding, if every rank on the host can have a core.
inline constexpr auto kSpin = 20us;
/// How often a receive looks into its ring before it is posted.
inline constexpr int kBriefPolls = 64;
/// With nothing moving, a caller that waits and the background thread sleep after these.
inline constexpr auto kCallerIdle = 2ms;
inline constexpr auto kBackgroundIdle = 100us;
/// Yields that take this long on average are giving time slices to a busy process.
inline constexpr auto kSlowYield = 600us;
inline constexpr auto kLongestYieldPause = 2s;
/// An async call up to this size is first tried on the calling thread, for this long.
inline constexpr size_t kInlineBytes = 256 * KiB;
inline constexpr auto kInlineSlice = 250us;
/// How long an awaited call may keep the event loop, while it moves and while it does not.
inline constexpr auto kEventLoopSlice = 1ms;
inline constexpr auto kEventLoopIdle = 50us;
/// How long a Sync call stays in the engine before its caller may look for signals.
inline constexpr auto kBlockingSlice = 50ms;
/// A caller that waits for a call this soon after starting it is expected to do so again.
inline constexpr auto kPromptWait = 100us;
/// How often the background thread looks in, while the caller makes progress itself.
inline constexpr auto kNap = 1ms;
/// A caller that makes this many calls within a nap is left to move the pending ones too.
inline constexpr unsigned kTightLoopCalls = 64;
/// A rank changes cores at most this often, as the others may all be busy.
inline constexpr auto kMoveInterval = 5ms;

// Supervision.

/// How often heartbeats, stalled calls and idle links are looked at.
inline constexpr auto kTick = 100ms;
/// Pending calls are looked through less often as they grow in number, to keep the time linear.
inline constexpr auto kScanIntervalPerCall = 1us;
inline constexpr auto kLongWait = 30s;
/// How long a diagnosis waits for the members' answers.
inline constexpr auto kDiagnosis = 300ms;
/// How long another rank's engine may take over something that it does at once.
inline constexpr auto kReplyTime = 200ms;
/// For how long after a failure a rank's leaving is put down to it.
inline constexpr auto kRootCauseWindow = 10s;
/// How long `close` waits for what it delivered to be received, in case that finds a mismatch.
inline constexpr auto kLinger = 1s;
/// How long after a tick a data plane's finished job may still be taken for a result.
inline constexpr auto kLeaseTerm = 500ms;
/// How long a data plane's error waits for news of a fault that would explain it.
inline constexpr auto kDataPlaneErrorGrace = 250ms;
inline constexpr auto kRedial = 50ms;
inline constexpr auto kHandshakeTimeout = 5s;
inline constexpr size_t kMaxAcceptedHandshakes = 128;

}  // namespace rankwise::tuning
