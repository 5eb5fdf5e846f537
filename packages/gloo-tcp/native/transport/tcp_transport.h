// A transport over a TCP connection of its own.
#pragma once

#include <array>

#include "engine/tuning.h"
#include "system/bytes.h"
#include "system/socket.h"
#include "transport/transport.h"

namespace rankwise {

class TcpTransport final : public Transport {
 public:
  explicit TcpTransport(Socket socket) : socket_(std::move(socket)) {}

  size_t write(ConstBytes head, ConstBytes body) override { return socket_.write(head, body); }

  size_t read(Bytes into) override {
    if (ahead_.empty()) {
      if (into.size() >= storage_.size()) return socket_.read(into);
      ahead_ = ConstBytes(storage_).first(socket_.read(storage_));
    }
    return pour(ahead_, into);
  }

  bool broken() const override { return socket_.drained(); }
  bool cheap_to_poll() const override { return !ahead_.empty(); }

  bool watch(Poller& poller, bool also_writable) override {
    if (!broken()) poller.watch(socket_.fd(), also_writable);
    return false;
  }

 private:
  Socket socket_;
  std::array<std::byte, tuning::kSocketReadAheadBytes> storage_;
  ConstBytes ahead_;
};

}  // namespace rankwise
