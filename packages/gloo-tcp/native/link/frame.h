// The format of a data stream: a header, perhaps a label's text, then a payload.
//
// Both ends of a link keep the same dictionary of labels. A header names a slot of it, and the text
// follows only when that slot is to change. It is padded to whole words, so that a payload in a
// ring is aligned for any dtype.
#pragma once

#include <bit>
#include <cstdint>

#include "engine/call.h"

namespace rankwise {

/// Changes with any format on the wire, any size in tuning.h, and any algorithm.
inline constexpr int kWireVersion = 3;
static_assert(std::endian::native == std::endian::little, "structs go on the wire as they are");

enum class FrameType : uint8_t {
  kMessage,  ///< A whole small message.
  kOffer,    ///< A message that waits for its receive. The payload is an `Offer`.
  // The rest use the header's `value`.
  kAccept,     ///< Stream this offer to me.
  kChunk,      ///< The next part of this offer.
  kPulled,     ///< I have read this offer straight from your memory.
  kCredit,     ///< You may send this many more eager bytes.
  kLeave,      ///< I close the group, after this many collectives; `count` is my last job's.
  kDelivered,  ///< I have all you sent before leaving; if 1, my program has received it too.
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
  uint64_t address = 0, epoch = 0;  ///< For a receiver that can pull.
};

/// The user's tags end below this one, which objects have to themselves.
inline constexpr uint32_t kObjectTag = 1u << 31;
inline constexpr uint32_t kConnectTag = kObjectTag + 1;
/// Of the empty message that stands for a send whose data a data plane moves.
inline constexpr uint32_t kJobTag = kObjectTag + 2;

}  // namespace rankwise
