// One message on its way out of, or into, a span of memory.
#pragma once

#include "kernels/copy.h"
#include "link/frame.h"
#include "link/label.h"

namespace rankwise {

struct Transfer;

class TransferOwner {
 public:
  /// Neither link nor mailbox touches the transfer again.
  virtual void on_done(Transfer& transfer) = 0;
  /// Gives the memory for a receive that `takes_any_size`, once the size is known.
  virtual Bytes allocate(Transfer&, size_t /*size*/) { return {}; }

 protected:
  ~TransferOwner() = default;
};

/// Reduces a message straight out of a ring, which saves copying it first.
class Reducer {
 public:
  /// Either all of a message comes this way, in runs of whole elements, or none of it.
  virtual void reduce(size_t offset, ConstBytes run) = 0;

 protected:
  ~Reducer() = default;
};

/// What a send or a receive is, before anything has moved.
struct Message {
  Envelope envelope;
  GroupId group = 0;
  const Label* label = &kNoLabel;
  Bytes data;
  Reducer* reducer = nullptr;
  int peer = 0;  ///< A world rank, or `kAnyRank` until a receive is matched.
  bool takes_any_size = false;

  /// Copies or reduces a run of a receive's bytes out of a ring.
  void fill(size_t offset, ConstBytes run) const {
    if (reducer) return reducer->reduce(offset, run);
    copy_part(data.data() + offset, run, data.size());
  }
};

/// A message that has to wait, or takes more than one step.
struct Transfer : Message {
  TransferOwner* owner = nullptr;
  size_t moved = 0;
  // Only the mailbox uses these.
  Transfer *next = nullptr, *previous = nullptr;
  uint64_t order = 0;
  bool is_posted = false;  ///< It waits there for a point-to-point message.

  void finish() { owner->on_done(*this); }
};

/// A message whose head has come in.
struct Announcement {
  GroupId group;
  const Envelope& envelope;
  const Label& label;
  size_t size;
  const Offer* offer;  ///< Null for an eager message.
};

}  // namespace rankwise
