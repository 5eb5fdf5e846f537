// Stands in for native/system/socket.cc.
#include "system/socket.h"

#include "engine/tuning.h"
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
  auto& end = network()[fd()];
  if (!error_) error_ = end.error ? end.error : end.has_ended_writing ? EPIPE : 0;
  if (error_ || end.state == simulation::SimulatedNetwork::State::kSynSent) return 0;
  for (const ConstBytes part : {head, body})
    end.written.append(reinterpret_cast<const char*>(part.data()), part.size());
  network().flush(end);
  return head.size() + body.size();
}

size_t Socket::read(Bytes into) {
  auto& end = network()[fd()];
  if (end.unread() == 0) {
    drained_ = end.has_fin() || end.error;
    if (drained_ && !error_) error_ = end.has_fin() ? kClosed : end.error;
    return 0;
  }
  ConstBytes waiting = std::as_bytes(std::span(end.peer->written)).subspan(end.read, end.unread());
  const size_t count = pour(waiting, into);
  end.read += count;
  return count;
}

void Socket::reset() {
  network().reset(fd());
  *this = {};
}

void Socket::keep_alive(Duration outage) {
  const Duration interval = tuning::keep_alive_interval(outage);
  network().set_keep_alive(fd(), {interval, interval, tuning::kKeepAliveProbes});
  limits_back_off_ = network().limit_back_off(fd(), tuning::retry_interval(outage));
}

bool Listener::is_free(const Endpoint& endpoint) { return network().is_free(endpoint.port); }

Listener::Listener(const std::string&) : fd_(network().listen()), port_(network().port_of(fd())) {}

Socket Listener::accept() {
  std::vector<int>& backlog = network()[fd()].backlog;
  if (backlog.empty()) return {};
  Socket accepted{Fd(backlog.front())};
  backlog.erase(backlog.begin());
  return accepted;
}

}  // namespace rankwise
