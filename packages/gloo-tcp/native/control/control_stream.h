// The notices to and from one peer: each arrives once and in order, whatever becomes of the
// connections. They are numbered, kept until acknowledged, and sent again on a new connection.
//
// Each direction has a connection of its own. A kernel resets a dying process's connection if data
// lies unread there, and a firewall's reset looks the same. Nothing is ever sent to the writing
// end, so that ends with a FIN, after the process's last notice. A live rank only ever resets it.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "system/bytes.h"
#include "system/clock.h"
#include "system/socket.h"

namespace rankwise {

class ControlStream {
 public:
  /// Either is empty while there is no such connection.
  const Socket& outbound() const { return outbound_; }
  const Socket& inbound() const { return inbound_; }
  void replace_outbound(Socket socket);
  void replace_inbound(Socket socket);

  void send(ConstBytes notice, Time now);
  /// Tells the peer what has been received, unless a notice has told it already.
  void acknowledge();
  /// Also finds out whether the outbound connection has ended.
  void serve_outbound();
  bool backlogged() const { return outbound_ && !outbound_.error() && !outgoing_.empty(); }
  /// When the oldest notice that awaits its acknowledgement was sent. `kNever` if none does.
  Time pending_since() const { return unacknowledged_.empty() ? kNever : unacknowledged_[0].sent; }
  /// Since when any acknowledgement is awaited in vain.
  Time unanswered_since() const { return std::max(pending_since(), answered_); }

  /// Returns whether any bytes have come that are yet to be taken.
  bool fill();
  /// The next new notice. It is valid until the next `fill`.
  std::optional<ConstBytes> take(Time now);

 private:
  /// Numbers start at 1, and wrap around.
  struct Header {
    uint32_t length;  ///< 0 in a bare acknowledgement.
    uint32_t number;
    uint32_t received;
  };
  struct Sent {
    std::vector<std::byte> notice;
    uint32_t number;
    Time sent;
  };

  void write(ConstBytes notice, uint32_t number);
  void flush();

  Socket outbound_, inbound_;
  std::deque<Sent> unacknowledged_;
  std::vector<std::byte> outgoing_, incoming_;
  size_t taken_ = 0;
  uint32_t sent_ = 0, received_ = 0, acknowledged_ = 0;
  Time answered_{};
};

}  // namespace rankwise
