// The format of a data stream: a header, perhaps a label's text, then a payload.
//
// Both ends of a link keep the same dictionary of labels. A header names a slot of it, and the text
// follows only when that slot is to change. It is padded to whole words, so that a payload in a
// ring is aligned for any dtype.
#pragma once

#include <bit>
#include <cstdint>

#include "engine/call.h"
#include "engine/tuning.h"

namespace rankwise {

/// Changes with any format on the wire, any size in tuning.h, and any algorithm. So a rank with
/// the tests' small sizes has another, and is refused by one without.
inline const uint32_t kWireVersion = 7 + (tuning::kSmallSizes ? 1000 : 0);
static_assert(std::endian::native == std::endian::little, "structs go on the wire as they are");

enum class FrameType : uint8_t {
  kMessage,  ///< A whole small message.
  kOffer,    ///< A message that waits for its receive. The payload is an `Offer`.
  // The rest use the header's `value`.
  kAccept,  ///< Asks for the offer with this id to be streamed.
  kChunk,   ///< The next part of that offer.
  kPulled,  ///< The receiver has read that offer straight from the sender's memory.
  kCredit,  ///< Allows this many more eager bytes.
  kLeave,   ///< The group is closed after this many collectives. `count` is the last job's number.
  kDelivered,  ///< Answers `kLeave` once all before it is in. 1 if the program has received it all.
};

struct FrameHeader {
  Envelope envelope;
  GroupId group = 0;
  uint32_t payload_size = 0;
  uint16_t label_size = 0;
  FrameType type = FrameType::kMessage;
  uint8_t label_slot = 0;

  uint64_t value() const { return envelope.sequence; }
};
static_assert(sizeof(FrameHeader) == 48, "a header and 8 bytes fill one cell of a ring");

struct Offer {
  uint64_t id = 0, size = 0;
  uint64_t address = 0, epoch = 0;  ///< The sender's memory, for `Transport::pull`.
};

/// How many tags the user has. The engine's own come after them.
inline constexpr uint32_t kUserTags = 1u << 31;
inline constexpr uint32_t kConnectTag = kUserTags + 1;
/// The tag of the empty message that replaces a send when a data plane moves the data.
inline constexpr uint32_t kJobTag = kUserTags + 2;

}  // namespace rankwise
