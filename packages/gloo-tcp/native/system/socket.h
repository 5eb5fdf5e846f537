// Non-blocking TCP sockets.
#pragma once

#include <cstdint>
#include <string>

#include "engine/call.h"
#include "system/clock.h"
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
  /// Closes the connection with a reset, and leaves this socket empty.
  void reset();
  /// Keeps an idle connection in firewalls' tables. The kernel does not give it up within an
  /// `outage`, and where it can, tries again soon after one.
  void keep_alive(Duration outage);
  /// If not, the kernel may wait after an outage for as long again as it lasted.
  bool limits_back_off() const { return limits_back_off_; }

  int fd() const { return fd_.get(); }
  explicit operator bool() const { return static_cast<bool>(fd_); }
  int error() const { return error_; }
  /// Nothing more can be read. What came before a failed write still can.
  bool drained() const { return drained_; }

 private:
  bool note_failure();

  Fd fd_;
  int error_ = 0;
  bool limits_back_off_ = false;
  bool drained_ = false;
};

class Listener {
 public:
  Listener() = default;
  /// Listens on a free port of that address alone.
  explicit Listener(const std::string& address);

  /// Whether the address is this host's, and nothing listens there. No firewall can fake that.
  static bool is_free(const Endpoint& endpoint);

  /// An empty socket if nobody is waiting.
  Socket accept();
  int fd() const { return fd_.get(); }
  uint16_t port() const { return port_; }

 private:
  Fd fd_;
  uint16_t port_ = 0;
};

}  // namespace rankwise
