// An ordered stream of bytes to and from one peer. Nothing here ever blocks.
#pragma once

#include <cstdint>

#include "engine/call.h"
#include "system/poller.h"

namespace rankwise {

struct Rings;

class Transport {
 public:
  virtual ~Transport() = default;

  /// Takes what fits of `head` and then `body`, and says how much that was.
  virtual size_t write(ConstBytes head, ConstBytes body) = 0;
  virtual size_t read(Bytes into) = 0;
  /// If the stream lies in memory, the way to use it in place.
  virtual Rings* rings() { return nullptr; }
  virtual bool broken() const { return false; }
  /// Whether a `read` that finds nothing costs next to nothing.
  virtual bool cheap_to_poll() const = 0;

  /// Arranges for traffic to end the poller's sleep. True if that has only now been asked for.
  virtual bool watch(Poller& poller, bool also_writable) = 0;
  virtual void unwatch() {}

  /// Tells a peer on this host that this rank has had to wait on `core`. True if so has the peer.
  virtual bool shares_core(int /*core*/, Time /*now*/) { return false; }

  /// Single copy: a sender lends its memory for an epoch, and the receiver pulls from it.
  virtual uint64_t lending_epoch() const { return 0; }
  /// Ends the epoch. Whatever is being pulled at the time is then not trusted.
  virtual void recall_loans() {}
  /// False if the bytes have to come through the stream instead.
  virtual bool pull(uint64_t /*address*/, uint64_t /*epoch*/, Bytes /*into*/) { return false; }
};

}  // namespace rankwise
