// Non-blocking TCP sockets.
#pragma once

#include <cstdint>
#include <string>

#include "engine/call.h"
#include "system/fd.h"

namespace rankwise {

struct Endpoint {
  std::string address;  ///< Numeric, IPv4 or IPv6.
  uint16_t port = 0;
};

/// Reads and writes move what they can at once. The first error sticks, and ends that direction.
class Socket {
 public:
  /// `error()` after the other end has closed in order.
  static constexpr int kClosed = -1;

  Socket() = default;
  explicit Socket(Fd fd, int error = 0) : fd_(std::move(fd)), error_(error), drained_(error != 0) {}

  /// Starts to connect. The socket becomes writable when that has succeeded or failed.
  static Socket dial(const Endpoint& endpoint);
  /// Two sockets that are connected to each other.
  static std::pair<Socket, Socket> pair();

  size_t write(ConstBytes head, ConstBytes body = {});
  size_t read(Bytes into);
  void end_writing();

  int fd() const { return fd_.get(); }
  explicit operator bool() const { return static_cast<bool>(fd_); }
  int error() const { return error_; }
  /// Nothing more can be read. What came before a failed write still can.
  bool drained() const { return drained_; }
  /// Whether the other host closed, reset or refused the connection. Unlike silence, that proves
  /// that the peer is gone.
  bool ended_by_peer() const {
    return error_ == kClosed || error_ == ECONNRESET || error_ == EPIPE || error_ == ECONNREFUSED;
  }

 private:
  bool note_failure();

  Fd fd_;
  int error_ = 0;
  bool drained_ = false;
};

class Listener {
 public:
  Listener() = default;
  /// Listens on a free port of that address alone.
  explicit Listener(const std::string& address);

  /// An empty socket if nobody is waiting.
  Socket accept();
  int fd() const { return fd_.get(); }
  uint16_t port() const { return port_; }

 private:
  Fd fd_;
  uint16_t port_ = 0;
};

}  // namespace rankwise
