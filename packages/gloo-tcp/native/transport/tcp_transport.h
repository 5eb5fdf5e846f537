// A transport over a TCP connection of its own.
#pragma once

#include <array>

#include "engine/tuning.h"
#include "system/bytes.h"
#include "system/socket.h"
#include "transport/network_transport.h"

namespace rankwise {

class TcpTransport final : public NetworkTransport {
 public:
  TcpTransport(Socket socket, StreamPosition position)
      : NetworkTransport(position), socket_(std::move(socket)) {}

  Medium medium() const override { return Medium::kTcp; }

  size_t write(ConstBytes head, ConstBytes body) override {
    const size_t count = paused() ? 0 : socket_.write(head, body);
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
    if (!socket_.drained()) poller.watch(socket_.fd(), also_writable && !paused());
    return false;
  }

  bool limits_back_off() const override { return socket_.limits_back_off(); }

 private:
  bool has_failed() const override { return socket_.drained(); }

  size_t receive(Bytes into) {
    const size_t count = socket_.read(into);
    position_.read += count;
    return count;
  }

  Socket socket_;
  std::array<std::byte, tuning::kSocketReadAheadBytes> storage_;
  ConstBytes ahead_;
};

}  // namespace rankwise
