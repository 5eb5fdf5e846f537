// What ranks tell each other over their control sockets, and how that is written.
#pragma once

#include <optional>
#include <variant>

#include "engine/channel/signature.h"
#include "engine/failure.h"
#include "engine/system/bytes.h"

namespace rankwise::notices {

/// Also wakes the receiver's background thread, which then looks at its data links.
struct Heartbeat {};
/// My engine stops, with every group closed.
struct Goodbye {};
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

// An inquest: the members say what they called, and one of them gives the verdict for all.
struct Accusation {
  GroupId group;
  std::vector<int> members;  ///< The arbiter may not have made the group.
  Failure failure;
  uint64_t sequence;
  std::vector<int> awaited;
};
struct Question {
  GroupId group;
  uint64_t sequence;
};
struct Testimony {
  GroupId group;
  uint64_t called;
  std::optional<Signature> call;  ///< The collective asked about.
  std::string last_call;
  std::vector<int> awaited;
};

// These five are passed on until everyone has them.
struct Failed {
  GroupId group;
  Failure failure;
};
/// Asks a silent rank for a sign of life, by any route.
struct Hail {
  int rank;
  uint64_t number;
};
struct Alive {
  int rank;
  uint64_t number;  ///< The hail's.
};
struct LinkCut {
  Failure failure;  ///< Its two ranks are the ends.
};
struct Lost {
  enum class Manner : uint8_t { kSilent, kKilled, kExited };

  Failure failure;  ///< Of one rank.
  Manner manner;
};

/// Between the survivors of a failed group. The engine only carries it.
struct Parley {
  GroupId group;
  std::string bytes;
};

using Notice = std::variant<Heartbeat, Goodbye, Exiting, Closed, Waiting, Accusation, Question,
                            Testimony, Failed, Hail, Alive, LinkCut, Lost, Parley>;

std::vector<std::byte> encode(Notice notice);
/// Nothing if the bytes are no notice, or name a rank outside a world of `size`.
std::optional<Notice> decode(ConstBytes bytes, int size);

}  // namespace rankwise::notices
