// What ranks tell each other over their control sockets, and how that is written.
#pragma once

#include <optional>
#include <variant>

#include "engine/failure.h"
#include "link/signature.h"
#include "system/bytes.h"

namespace rankwise::notices {

/// Wakes the receiver's background thread, which then looks at its data links.
struct Wake {};
struct Heartbeat {
  std::vector<uint32_t> counts;  ///< Of every rank's heartbeats, for `Liveness`.
  uint64_t data_written;         ///< The sender's position in its data connection to the receiver.
};
/// My process is about to end by its own doing, with groups still open.
struct Exiting {};
struct Closed {
  GroupId group;
};
/// I am held up by you in this call.
struct Waiting {
  GroupId group;
  Signature call;
};

// A diagnosis: the members say what they called, and one of them gives the verdict for all.
/// What one rank believes has gone wrong.
struct FaultReport {
  GroupId group;
  std::vector<int> members;  ///< The coordinator may not have made the group.
  Failure failure;
  uint64_t sequence;
  std::vector<int> awaited;
  std::string hint{};
};
struct StatusRequest {
  GroupId group;
  uint64_t sequence;
};
struct StatusReply {
  GroupId group;
  uint64_t called;
  std::optional<Signature> call;  ///< The collective asked about.
  std::string last_call;
  std::vector<int> awaited;
  std::string hint{};
};

/// This group has lost a rank or a link.
struct LossReport {
  GroupId group;
  std::vector<int> members;
  Failure failure;
};

/// The dialer of a data connection has started the new stream, after the acceptor.
struct Restarted {
  uint64_t number;
};

// These four are passed on until everyone has them.
struct Failed {
  GroupId group;
  std::vector<int> members;  ///< Other ranks only pass it on. Empty in an answer to a member.
  Failure failure;
};
struct LinkCut {
  Failure failure;  ///< Its two ranks are the ends.
};
struct Died {
  int rank;
  uint8_t has_exited;  ///< By its own doing.
};
/// A verdict of `Liveness`.
struct Silent {
  std::vector<int> unheard, minority;
};

/// Between the survivors of a failed group. The engine only carries it.
struct Recovery {
  GroupId group;
  std::string bytes;
};

/// The group has failed here, and I take no more of its data plane's jobs for results.
struct Halted {
  GroupId group;
  Failure failure;
};
/// Between the data planes of a group. The engine only carries it.
struct ForDataPlane {
  GroupId group;
  std::string bytes;
};

using Notice = std::variant<Wake, Heartbeat, Exiting, Closed, Waiting, FaultReport, StatusRequest,
                            StatusReply, LossReport, Restarted, Failed, LinkCut, Died, Silent,
                            Recovery, Halted, ForDataPlane>;

std::vector<std::byte> encode(Notice notice);
/// Nothing if the bytes are no notice, or name a rank outside a world of `size`.
std::optional<Notice> decode(ConstBytes bytes, int size);

}  // namespace rankwise::notices
