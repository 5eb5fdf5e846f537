// A transport over a TCP connection of its own, which a new connection can take over.
#pragma once

#include <array>

#include "engine/tuning.h"
#include "system/bytes.h"
#include "system/socket.h"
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

class TcpTransport final : public Transport {
 public:
  TcpTransport(Socket socket, StreamPosition position)
      : socket_(std::move(socket)), position_(position) {}

  size_t write(ConstBytes head, ConstBytes body) override {
    const size_t count = paused_ ? 0 : socket_.write(head, body);
    position_.written += count;
    return count;
  }

  size_t read(Bytes into) override {
    if (ahead_.empty()) {
      if (into.size() >= storage_.size()) return receive(into);
      ahead_ = ConstBytes(storage_).first(receive(storage_));
    }
    return pour(ahead_, into);
  }

  bool cheap_to_poll() const override { return !ahead_.empty(); }

  bool watch(Poller& poller, bool also_writable) override {
    if (!socket_.drained()) poller.watch(socket_.fd(), also_writable && !paused_);
    return false;
  }

  StreamPosition position() const { return position_; }
  bool broken() const { return socket_.drained() || stalled_; }
  bool limits_back_off() const { return socket_.limits_back_off(); }
  /// For a connection that has no error, but no longer delivers.
  void mark_stalled() { stalled_ = true; }

  /// Nothing is written while the two ends compare their positions.
  void set_paused(bool paused) { paused_ = paused; }
  bool paused() const { return paused_; }
  /// The ends' positions must have met.
  void resume_on(Socket socket) {
    socket_ = std::move(socket);
    paused_ = stalled_ = false;
  }

 private:
  size_t receive(Bytes into) {
    const size_t count = socket_.read(into);
    position_.read += count;
    return count;
  }

  Socket socket_;
  StreamPosition position_;
  bool paused_ = false, stalled_ = false;
  std::array<std::byte, tuning::kSocketReadAheadBytes> storage_;
  ConstBytes ahead_;
};

}  // namespace rankwise
