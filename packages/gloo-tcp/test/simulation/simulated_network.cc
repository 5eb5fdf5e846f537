#include "simulated_network.h"

#include <poll.h>

#include "system/socket.h"

namespace rankwise::simulation {

int SimulatedNetwork::open() {
  ends_.push_back({&simulator().running().process});
  return static_cast<int>(ends_.size()) - 1;
}

std::pair<int, int> SimulatedNetwork::pair() {
  const int one = open(), other = open();
  ends_[one].peer = other;
  ends_[other].peer = one;
  ends_[other].is_connected = true;
  return {one, other};
}

int SimulatedNetwork::dial(int port) {
  const auto [dialer, acceptor] = pair();
  ends_[acceptor].process = ends_[port].process;
  send(dialer, port, [this, dialer = dialer, acceptor = acceptor](End& listener) {
    const int error = listener.is_closed ? ECONNREFUSED : 0;
    if (!error) listener.backlog.push_back(acceptor);
    send(acceptor, dialer, [error](End& end) {
      end.is_connected = true;
      end.error = error;
    });
  });
  return dialer;
}

void SimulatedNetwork::send(int from, int to, std::function<void(End&)> on_arrival) {
  End &source = ends_[from], &target = ends_[to];
  if (source.process == target.process) return on_arrival(target);
  source.last_arrival =
      std::max(source.last_arrival, simulator().now() + simulator().up_to(longest_delay_));
  simulator().at(source.last_arrival, [this, &source, &target, on_arrival = std::move(on_arrival)] {
    if (cuts_.contains({source.process, target.process})) return;
    on_arrival(target);
    simulator().notify(*target.process);
  });
}

void SimulatedNetwork::reset(int from) {
  send(from, ends_[from].peer, [](End& end) {
    if (!end.error) end.error = ECONNRESET;
  });
}

void SimulatedNetwork::write(int fd, std::string bytes) {
  const int peer = ends_[fd].peer;
  send(fd, peer, [this, peer, bytes = std::move(bytes)](End& end) {
    if (end.is_closed) return reset(peer);
    end.received += bytes;
  });
}

void SimulatedNetwork::end_writing(int fd) {
  if (std::exchange(ends_[fd].has_ended_writing, true)) return;
  send(fd, ends_[fd].peer, [](End& end) {
    if (!end.error) end.error = Socket::kClosed;
  });
}

void SimulatedNetwork::close(int fd) {
  End& end = ends_[fd];
  if (std::exchange(end.is_closed, true)) return;
  for (const int waiting : std::exchange(end.backlog, {})) close(waiting);
  if (end.peer >= 0) end.received.empty() ? end_writing(fd) : reset(fd);
}

void SimulatedNetwork::close_all(Process& process) {
  for (int fd = 0; fd < std::ssize(ends_); fd++) {
    const End& end = ends_[fd];
    const bool is_internal = end.peer >= 0 && ends_[end.peer].process == &process;
    if (end.process == &process && !is_internal) close(fd);
  }
}

short SimulatedNetwork::readiness(int fd) const {
  const End& end = ends_[fd];
  const bool is_readable = !end.received.empty() || end.error || !end.backlog.empty();
  return (is_readable ? POLLIN : 0) | (end.is_connected ? POLLOUT : 0);
}

}  // namespace rankwise::simulation
