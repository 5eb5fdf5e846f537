// One message on its way out of, or into, a span of memory.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "engine/channel/frame.h"

namespace rankwise {

struct Transfer;

class TransferOwner {
 public:
  /// Neither link nor mailbox touches the transfer again.
  virtual void on_done(Transfer& transfer) = 0;

 protected:
  ~TransferOwner() = default;
};

/// Uses a message where it lies in a ring, in place of its being copied.
class Absorber {
 public:
  /// Either all of a message comes this way, in runs of whole elements, or none of it.
  virtual void absorb(size_t offset, ConstBytes run) = 0;

 protected:
  ~Absorber() = default;
};

struct Transfer {
  TransferOwner* owner = nullptr;
  GroupId group = 0;
  int peer = 0;  ///< A world rank, or `kAnyRank` until a receive is matched.
  Envelope envelope;
  std::string_view label;
  Bytes data;
  size_t moved = 0;
  /// A receive that takes a message of any size makes room for it here.
  std::vector<std::byte>* growable = nullptr;
  Absorber* absorber = nullptr;

  void finish() { owner->on_done(*this); }
};

/// A message whose head has come in.
struct Announcement {
  GroupId group;
  const Envelope& envelope;
  std::string_view label;
  size_t size;
  std::optional<Offer> offer;  ///< Absent if the payload follows unasked.
};

}  // namespace rankwise
