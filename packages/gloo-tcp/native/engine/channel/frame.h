// The format of a data stream: a header, the call's label if it has one, then a payload.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include "engine/call.h"

namespace rankwise {

/// Changes with any format on the wire, any size in tuning.h, and any algorithm.
inline constexpr int kWireVersion = 1;
static_assert(std::endian::native == std::endian::little, "structs go on the wire as they are");

/// Which call a message belongs to, and what its sender believes that call to be.
struct Envelope {
  uint64_t sequence = 0;
  uint64_t count = 0;   ///< Elements, where all ranks must give the same number.
  uint32_t digest = 0;  ///< Of a list of lengths that all ranks must give alike.
  uint32_t root = 0;
  uint32_t tag = 0;  ///< The user's, or a step of a collective's algorithm.
  Method method = Method::kBarrier;
  DType dtype = DType::kUint8;
  ReduceOp op = ReduceOp::kSum;
  uint8_t unused = 0;

  bool is_valid() const {
    return method <= Method::kSkipped && dtype <= DType::kBool && op <= ReduceOp::kPremulSum;
  }
};

enum class FrameType : uint8_t {
  kMessage,  ///< A whole small message.
  kOffer,    ///< A message that waits for its receive. The payload is an `Offer`.
  // The rest use the header's `value`.
  kAccept,     ///< Stream this offer to me.
  kChunk,      ///< The next part of this offer.
  kPulled,     ///< I have read this offer straight from your memory.
  kCredit,     ///< You may send this many more eager bytes.
  kLeave,      ///< I close the group, after this many collectives.
  kDelivered,  ///< I have all you sent before leaving; if 1, my program has received it too.
};

struct FrameHeader {
  Envelope envelope;
  GroupId group = 0;
  uint32_t payload_size = 0;
  uint16_t label_size = 0;
  FrameType type = FrameType::kMessage;
  uint8_t unused = 0;

  uint64_t value() const { return envelope.sequence; }
};
static_assert(sizeof(FrameHeader) == 48, "a header and 8 bytes fill one cell of a ring");

struct Offer {
  uint64_t id = 0, size = 0;
  uint64_t address = 0, epoch = 0;  ///< For a receiver that can pull.
};

inline constexpr size_t kMaxLabelBytes = 1024;
/// The user's tags end below this one, which objects have to themselves.
inline constexpr uint32_t kObjectTag = 1u << 31;

}  // namespace rankwise
