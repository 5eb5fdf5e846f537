// Moves one frame at a time through a transport that takes and gives any number of bytes.
#pragma once

#include <array>
#include <vector>

#include "engine/tuning.h"
#include "link/transfer.h"
#include "system/bytes.h"
#include "transport/ring.h"
#include "transport/transport.h"

namespace rankwise {

/// All of a frame that is parsed before its destination is known.
struct FrameHead {
  FrameHeader header;
  std::array<std::byte, kMaxLabelBytes + sizeof(Offer)> rest;

  size_t padded_label_size() const { return (header.label_size + 7u) / 8 * 8; }
  size_t size() const {
    return sizeof header + padded_label_size() +
           (header.type == FrameType::kOffer ? sizeof(Offer) : 0);
  }
  std::string_view label() const {
    return {reinterpret_cast<const char*>(rest.data()), header.label_size};
  }
  Offer offer() const {
    Offer offer;
    std::memcpy(&offer, rest.data() + padded_label_size(), sizeof offer);
    return offer;
  }
};

class FrameWriter {
 public:
  bool busy() const { return !head_left_.empty() || !payload_left_.empty(); }

  void begin(FrameHeader header, std::string_view label, ConstBytes payload,
             const Offer* offer = nullptr) {
    label = label.substr(0, kMaxLabelBytes);
    header.label_size = static_cast<uint16_t>(label.size());
    header.payload_size = static_cast<uint32_t>(payload.size());
    head_.header = header;
    if (!label.empty()) std::memcpy(head_.rest.data(), label.data(), label.size());
    if (offer) std::memcpy(head_.rest.data() + head_.padded_label_size(), offer, sizeof *offer);
    head_left_ = bytes_of(head_).first(head_.size());
    payload_left_ = payload;
  }

  /// Returns whether the transport took any bytes.
  bool write(Transport& transport) {
    const size_t written = transport.write(head_left_, payload_left_);
    const size_t of_head = std::min(written, head_left_.size());
    head_left_ = head_left_.subspan(of_head);
    payload_left_ = payload_left_.subspan(written - of_head);
    return written > 0;
  }

  /// Copies the unsent payload, so that its memory can be freed. The frame must still be finished,
  /// or the reader could not find the next one.
  void detach() {
    detached_ = std::vector(payload_left_.begin(), payload_left_.end());
    payload_left_ = detached_;
  }

 private:
  FrameHead head_{};
  ConstBytes head_left_, payload_left_;
  std::vector<std::byte> detached_;
};

class FrameReader {
 public:
  enum class Step { kNothing, kPart, kHead, kEnd, kMalformed };

  /// After `kHead`, say where the payload goes with `set_destination`, or it is dropped.
  Step read(Transport& transport) {
    return in_payload_ ? read_payload(transport) : read_head(transport);
  }

  const FrameHead& head() const { return head_; }
  bool between_frames() const { return head_read_ == 0 && !in_payload_; }
  /// The payload is appended at the transfer's `moved`. With null, the rest of it is dropped.
  void set_destination(Transfer* destination) { destination_ = destination; }
  Transfer* destination() const { return destination_; }

 private:
  Step read_head(Transport& transport) {
    const size_t before = head_read_;
    if (!fill_head(transport, sizeof(FrameHeader)))
      return head_read_ > before ? Step::kPart : Step::kNothing;
    if (!is_well_formed(head_.header)) return Step::kMalformed;
    if (!fill_head(transport, head_.size()))
      return head_read_ > before ? Step::kPart : Step::kNothing;
    head_read_ = 0;
    in_payload_ = true;
    payload_left_ = head_.header.payload_size;
    destination_ = nullptr;
    return Step::kHead;
  }

  bool fill_head(Transport& transport, size_t size) {
    if (head_read_ < size) {
      head_read_ += transport.read(writable_bytes_of(head_).subspan(head_read_, size - head_read_));
    }
    return head_read_ >= size;
  }

  Step read_payload(Transport& transport) {
    if (payload_left_ > 0) {
      const size_t count = destination_ ? deliver(transport, *destination_) : discard(transport);
      payload_left_ -= count;
      if (payload_left_ > 0) return count > 0 ? Step::kPart : Step::kNothing;
    }
    in_payload_ = false;
    return Step::kEnd;
  }

  size_t deliver(Transport& transport, Transfer& transfer) const {
    Rings* const rings = transport.rings();
    if (!rings) {
      const size_t count = transport.read(transfer.data.subspan(transfer.moved, payload_left_));
      transfer.moved += count;
      return count;
    }
    return rings->in.read(payload_left_, [&transfer](ConstBytes run) {
      transfer.fill(transfer.moved, run);
      transfer.moved += run.size();
    });
  }

  size_t discard(Transport& transport) const {
    std::array<std::byte, 16 * tuning::KiB> discarded;
    return transport.read(slice(Bytes(discarded), 0, payload_left_));
  }

  static bool is_well_formed(const FrameHeader& header) {
    const size_t most = header.type == FrameType::kMessage ? tuning::kEagerBytes
                        : header.type == FrameType::kChunk ? tuning::kChunkBytes
                                                           : 0;
    return header.type <= FrameType::kDelivered && header.envelope.is_valid() &&
           header.label_size <= (header.label_slot == 0 ? 0 : kMaxLabelBytes) &&
           header.payload_size <= most;
  }

  FrameHead head_;
  size_t head_read_ = 0, payload_left_ = 0;
  bool in_payload_ = false;
  Transfer* destination_ = nullptr;
};

}  // namespace rankwise
