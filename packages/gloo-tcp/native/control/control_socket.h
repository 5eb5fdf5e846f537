// Length-prefixed notices on a connection that carries no tensors, and so is never congested.
#pragma once

#include <optional>
#include <vector>

#include "engine/tuning.h"
#include "system/bytes.h"
#include "system/socket.h"

namespace rankwise {

class ControlSocket {
 public:
  Socket socket;

  /// Waits in memory if there is no connection yet.
  void send(ConstBytes notice) {
    const auto length = static_cast<uint32_t>(notice.size());
    append(outgoing_, bytes_of(length));
    append(outgoing_, notice);
    flush();
  }

  void flush() {
    if (!socket || outgoing_.empty()) return;
    outgoing_.erase(outgoing_.begin(), outgoing_.begin() + socket.write(outgoing_));
  }

  bool backlogged() const { return socket && !socket.error() && !outgoing_.empty(); }

  /// Whether anything came.
  bool fill() {
    incoming_.erase(incoming_.begin(), incoming_.begin() + std::exchange(taken_, 0));
    std::array<std::byte, 16 * tuning::KiB> block;
    const size_t count = socket.read(block);
    append(incoming_, ConstBytes(block).first(count));
    return count > 0;
  }

  /// Valid until the next `fill`.
  std::optional<ConstBytes> take() {
    ConstBytes rest = ConstBytes(incoming_).subspan(taken_);
    uint32_t length = 0;
    Bytes room = writable_bytes_of(length);
    if (pour(rest, room) < sizeof length || rest.size() < length) return std::nullopt;
    taken_ += sizeof length + length;
    return rest.first(length);
  }

 private:
  std::vector<std::byte> outgoing_, incoming_;
  size_t taken_ = 0;
};

}  // namespace rankwise
