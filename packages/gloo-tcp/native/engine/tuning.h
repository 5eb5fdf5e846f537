// Every size and time that the engine's behaviour turns on. Ranks must agree on the sizes, so
// changing one changes the wire version.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdlib>

namespace rankwise::tuning {

using namespace std::chrono_literals;
inline constexpr size_t KiB = 1024;
inline constexpr size_t MiB = 1024 * KiB;

/// Tests set this variable to reach every branch with a sixteenth of the bytes. A larger divisor
/// would make half a ring's step shorter than the kilobyte that `copy_long` needs.
inline const bool kSmallSizes = std::getenv("RANKWISE_TEST_SMALL_SIZES") != nullptr;
inline size_t scaled(size_t bytes) { return kSmallSizes ? bytes / 16 : bytes; }

// Algorithms.

/// The most ranks that talk to each other directly. Larger groups work in levels of such teams.
inline constexpr int kTeamSize = 8;
/// An allReduce that sends a team no more than this in all takes one round instead of two.
inline const size_t kExchangeBytes = scaled(32 * KiB);
/// Up to here a call is bound by latency, and uses the fewest messages rather than the fewest
/// bytes.
inline const size_t kSmallBytes = scaled(8 * KiB);
/// Pipelined algorithms send pieces of this size, which stay in the cache between copy and reduce.
inline const size_t kPieceBytes = scaled(128 * KiB);
/// On one host an allReduce's pieces shrink as the ranks grow, to stay this large together.
inline const size_t kLocalSegmentBytes = scaled(256 * KiB);
/// Pieces in flight to each peer: few on one host to spare the cache, more to fill a network.
inline constexpr int kLocalWindow = 2;
inline constexpr int kNetworkWindow = 16;
/// Coalesced tensors below this size are joined, and reduced as one.
inline const size_t kCoalesceBytes = scaled(256 * KiB);
/// Local copies pause after this much, so that messages and heartbeats keep moving.
inline const size_t kCopySliceBytes = scaled(1 * MiB);
/// Packing a strided view counts this much work for each element, which may need a line of its own.
inline constexpr size_t kStridedElementCost = 64;
/// A transposed view is packed in tiles of this width.
inline constexpr size_t kTileColumns = 128;

/// From here a copy uses the engine's own loops, and not `memcpy`.
inline constexpr size_t kLongCopyBytes = 2 * KiB;
/// A copy of this much would only flush the cache, and so writes past it.
inline const size_t kPastCacheBytes = scaled(8 * MiB);

// Links.

/// A message up to this size goes without waiting for its receive.
inline const size_t kEagerBytes = scaled(256 * KiB);
/// How much of one peer's eager messages may be unreceived, each counted with its bookkeeping.
inline const size_t kEagerCredit = scaled(8 * MiB);
inline const size_t kMessageOverhead = scaled(512);
/// A receiver returns credit once it owes this much.
inline const size_t kCreditBatch = kEagerCredit / 4;
/// A larger message goes in chunks, so that others can pass between them.
inline const size_t kChunkBytes = scaled(1 * MiB);
/// A route is judged by the quicker of two transfers: the first finds the caches cold, and either
/// may be interrupted.
inline constexpr unsigned kRouteTrialLength = 2;
/// Transfers between trials of the slower route: more as it is slower, so trials cost about 3% of
/// the time. The first runs are shorter, because their timings include page faults.
constexpr unsigned route_run_length(double slowdown, unsigned runs) {
  return std::min(static_cast<unsigned>(kRouteTrialLength * (8 + 32 * slowdown)), 16 * runs);
}
inline constexpr double kMaxRouteSlowdown = 3;
/// From `kPastCacheBytes`, a pull must be this many times quicker than a stream. In an exchange the
/// two are about level, and if the ranks pick different ones, one rank does most of the copying.
inline constexpr double kPullPenalty = 1.5;

// Transports.

inline constexpr size_t kRingCells = 512;
/// A ring's reader publishes its position after this many cells, or after a step of bytes.
inline constexpr size_t kRingReleaseCells = kRingCells / 8;
/// A ring's bulk area is a power of two. Those of a host should all fit its cache together.
inline size_t ring_bytes(int ranks_on_host) {
  return scaled(ranks_on_host <= 3 ? 512 * KiB : 128 * KiB);
}
/// A ring's reader may start on a message once this much of it is in.
inline const size_t kRingStepBytes = scaled(32 * KiB);
/// After a message of up to this size, a ring's writer prefetches the room for another.
inline constexpr size_t kRingPrefetchBytes = 2 * KiB;
/// A ring's writer times its two kinds of store this often, and remembers this many outcomes.
inline constexpr unsigned kRingFillsPerTrial = 32;
inline constexpr int kRingTrialsKept = 4;
/// Stores past the cache slow the reader too, so they must be this many times quicker.
inline constexpr double kPastCachePenalty = 1.5;
/// Reading ahead saves a system call per small message.
inline constexpr size_t kSocketReadAheadBytes = 16 * KiB;
/// How many messages each way a UCX transport has in flight, a power of two. A slot holds two
/// pieces, or the largest eager message, with its frame's head.
inline constexpr size_t kUcxSlots = 4;
inline const size_t kUcxSlotBytes = kEagerBytes + 4 * KiB;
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
inline const size_t kInlineBytes = scaled(256 * KiB);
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
/// Two ranks share a core if both have waited on it within this time.
inline constexpr auto kSameCoreWindow = 500us;
/// A rank changes cores at most this often, as the others may all be busy.
inline constexpr auto kMoveInterval = 5ms;

// Supervision.

/// How often heartbeats, stalled calls and idle links are looked at.
inline constexpr auto kTick = 100ms;
/// Pending calls are looked through less often as they grow in number, to keep the time linear.
inline constexpr auto kScanIntervalPerCall = 1us;
/// A probe or a listener may be idle for hours, so it is shown to its peers only this often.
inline constexpr auto kListenerShowing = 500ms;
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
/// These two are less under a short heartbeat timeout.
inline constexpr auto kHeartbeat = 500ms;
inline constexpr auto kSuspicion = 2s;
/// More than this are dropped while stderr is blocked.
inline constexpr size_t kMaxQueuedWarnings = 1000;

// Connections.

/// How soon a dial is repeated: while nothing answers, and once the peer's host has.
inline constexpr auto kRedial = 250ms;
inline constexpr auto kRedialAfterContact = 1s;
inline constexpr auto kHandshakeTimeout = 5s;
inline constexpr size_t kMaxAcceptedHandshakes = 128;
inline constexpr size_t kMaxUcxAddressBytes = 16 * KiB;
/// The most unanswered probes that Linux allows.
inline constexpr int kKeepAliveProbes = 127;
/// An idle connection is probed as often as it can be, if those probes are to outlast the `outage`.
inline std::chrono::seconds keep_alive_interval(std::chrono::nanoseconds outage) {
  return std::clamp(std::chrono::ceil<std::chrono::seconds>(outage / 120), 1s, 3600s);
}
/// The longest wait between a data connection's retransmissions. Linux gives up after 15, of which
/// the first few come sooner, and that must be after the `outage`.
inline std::chrono::seconds retry_interval(std::chrono::nanoseconds outage) {
  return std::clamp(std::chrono::ceil<std::chrono::seconds>(outage / 10), 1s, 120s);
}

}  // namespace rankwise::tuning
