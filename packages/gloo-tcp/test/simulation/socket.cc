// Stands in for native/system/socket.cc.
#include "system/socket.h"

#include "simulated_network.h"
#include "system/bytes.h"

namespace rankwise {

using simulation::network;

Fd::~Fd() {
  if (fd_ >= 0) network().close(fd_);
}

std::pair<Socket, Socket> Socket::pair() {
  const auto [one, other] = network().pair();
  return {Socket(Fd(one)), Socket(Fd(other))};
}

Socket Socket::dial(const Endpoint& endpoint) { return Socket(Fd(network().dial(endpoint.port))); }

size_t Socket::write(ConstBytes head, ConstBytes body) {
  const auto& end = network()[fd()];
  if (!error_ && end.error != kClosed) error_ = end.error;
  if (!error_ && end.has_ended_writing) error_ = EPIPE;
  if (error_) return 0;
  std::string bytes;
  for (const ConstBytes part : {head, body})
    bytes.append(reinterpret_cast<const char*>(part.data()), part.size());
  network().write(fd(), std::move(bytes));
  return head.size() + body.size();
}

size_t Socket::read(Bytes into) {
  auto& end = network()[fd()];
  if (end.received.empty() && end.error) {
    drained_ = true;
    if (!error_) error_ = end.error;
  }
  ConstBytes waiting = std::as_bytes(std::span(end.received));
  const size_t count = pour(waiting, into);
  end.received.erase(0, count);
  return count;
}

void Socket::end_writing() { network().end_writing(fd()); }

Listener::Listener(const std::string&) : fd_(network().open()), port_(fd()) {}

Socket Listener::accept() {
  std::deque<int>& backlog = network()[fd()].backlog;
  if (backlog.empty()) return {};
  Socket accepted{Fd(backlog.front())};
  backlog.pop_front();
  return accepted;
}

}  // namespace rankwise
