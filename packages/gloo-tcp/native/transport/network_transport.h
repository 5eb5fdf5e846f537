// A transport between hosts. It can break, so both ends count their bytes: if none is in flight, a
// new one goes on with the same stream.
#pragma once

#include "transport/transport.h"

namespace rankwise {

/// How many bytes one end has given to its connections, and taken from them.
struct StreamPosition {
  uint64_t written = 0, read = 0;

  /// Whether no byte is in flight between this end and the other.
  bool meets(const StreamPosition& other) const {
    return written == other.read && read == other.written;
  }
};

class NetworkTransport : public Transport {
 public:
  explicit NetworkTransport(StreamPosition position) : position_(position) {}

  StreamPosition position() const { return position_; }
  bool broken() const { return has_failed() || stalled_; }
  /// For a connection that has no error, but no longer delivers.
  void mark_stalled() { stalled_ = true; }
  /// If not, a sender may wait after an outage for as long again as it lasted.
  virtual bool limits_back_off() const = 0;

  /// Nothing is written while the two ends compare their positions.
  void set_paused(bool paused) { paused_ = paused; }
  bool paused() const { return paused_; }

 protected:
  virtual bool has_failed() const = 0;

  StreamPosition position_;

 private:
  bool paused_ = false, stalled_ = false;
};

}  // namespace rankwise
