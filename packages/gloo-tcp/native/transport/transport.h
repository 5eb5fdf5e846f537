// An ordered stream of bytes to and from one peer. Nothing here ever blocks.
#pragma once

#include <cstdint>

#include "engine/call.h"
#include "system/poller.h"

namespace rankwise {

struct Rings;

enum class Medium { kNone, kSharedMemory, kTcp, kUcx };

class Transport {
 public:
  virtual ~Transport() = default;

  virtual Medium medium() const = 0;
  /// Takes what fits of `head` and then `body`, and says how much that was.
  virtual size_t write(ConstBytes head, ConstBytes body) = 0;
  virtual size_t read(Bytes into) = 0;
  /// 0 if all that was written will arrive with no more help from this process. Otherwise
  /// `has_sent` says of this mark when that is so.
  virtual uint64_t mark() const { return 0; }
  virtual bool has_sent(uint64_t /*mark*/) { return true; }
  /// The rings of a stream in shared memory, for using its bytes in place. Otherwise null.
  virtual Rings* rings() { return nullptr; }
  /// Whether a `read` that finds nothing costs next to nothing.
  virtual bool cheap_to_poll() const = 0;

  /// Arranges for traffic to end the poller's sleep. True if the peer was newly asked to wake
  /// this rank, a request that it may miss.
  virtual bool watch(Poller& poller, bool also_writable) = 0;
  virtual void unwatch() {}

  /// Tells a peer on this host that this rank has had to wait on `core`. True if the peer has too.
  virtual bool shares_core(int /*core*/, Time /*now*/) { return false; }

  /// Single copy: a receiver may pull from the sender's memory during an exposure epoch, as in MPI.
  virtual uint64_t exposure_epoch() const { return 0; }
  /// Starts a new epoch, which fails every pull of an earlier offer, even one under way.
  virtual void end_exposure() {}
  /// False if the bytes have to come through the stream instead.
  virtual bool pull(uint64_t /*address*/, uint64_t /*epoch*/, Bytes /*into*/) { return false; }
};

}  // namespace rankwise
