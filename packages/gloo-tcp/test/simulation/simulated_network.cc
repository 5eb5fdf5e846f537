#include "simulated_network.h"

#include <poll.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace rankwise::simulation {
namespace {

// Linux's defaults.
constexpr Duration kFirstTimeout = 200ms, kFirstSynTimeout = 1s;
constexpr int kMostRetries = 15, kMostSynRetries = 6;

constexpr Duration kLoopbackDelay = 30us;
/// From when a process is killed until its last socket is closed.
constexpr Duration kLongestExit = 300us;

bool joins(const SimulatedNetwork::End& end, const Hosts& from, const Hosts& to) {
  return end.peer && end.process != end.peer->process && from[end.process->host] &&
         to[end.peer->process->host];
}

}  // namespace

void SimulatedNetwork::add_both_ways(Fault fault) {
  add(fault);
  std::swap(fault.from, fault.to);
  add(fault);
}

void SimulatedNetwork::forget_flows(const Hosts& one, const Hosts& other) {
  for (const auto& end : ends_) {
    if (joins(*end, one, other)) end->is_forgotten = end->peer->is_forgotten = true;
  }
}

void SimulatedNetwork::reset_connections(const Hosts& hosts, const Hosts& peers,
                                         double probability) {
  for (const auto& end : ends_) {
    if (end->state != State::kEstablished || !joins(*end, hosts, peers)) continue;
    if (simulator().chance(probability)) on_rst(*end);
  }
}

void SimulatedNetwork::close_all(Process& process) {
  for (const auto& end : ends_) {
    const bool is_internal = end->peer && end->peer->process == &process;
    if (end->process != &process || is_internal || end->state == State::kSynReceived) continue;
    simulator().at(simulator().now() + simulator().up_to(kLongestExit),
                   [this, fd = end->fd] { close(fd); });
  }
}

void SimulatedNetwork::crash(int host, Time back) {
  const Hosts crashed = Hosts().set(host);
  add_both_ways({kLoss, crashed, ~crashed, back});
  for (const auto& end : ends_) {
    const bool is_internal = end->peer && end->peer->process == end->process;
    if (end->process->host == host && !is_internal) drop(*end, ECONNABORTED);
  }
}

SimulatedNetwork::End& SimulatedNetwork::open(Process& process, State state) {
  return *ends_.emplace_back(new End{&process, static_cast<int>(ends_.size()), state});
}

int SimulatedNetwork::listen() {
  return listeners_.emplace_back(&open(simulator().process(), State::kListening))->fd;
}

uint16_t SimulatedNetwork::port_of(int listener) const {
  return std::ranges::find(listeners_, listener, &End::fd) - listeners_.begin() + 1;
}

std::pair<int, int> SimulatedNetwork::pair() {
  End& one = open(simulator().process(), State::kEstablished);
  End& other = open(simulator().process(), State::kEstablished);
  one.peer = &other;
  other.peer = &one;
  return {one.fd, other.fd};
}

int SimulatedNetwork::dial(uint16_t port) {
  End* const listener = listeners_.at(port - 1);
  End& dialer = open(simulator().process(), State::kSynSent);
  End& acceptor = open(*listener->process, State::kSynReceived);
  dialer.peer = &acceptor;
  acceptor.peer = &dialer;
  acceptor.listener = listener;
  send_syn(dialer);
  return dialer.fd;
}

std::optional<Time> SimulatedNetwork::route(End& from, Packet packet) {
  const Time now = simulator().now();
  End& to = *from.peer;
  const Duration idle = now - std::max(from.last_sent, to.last_sent);
  const bool is_local = from.process->host == to.process->host;
  Duration delay = simulator().up_to(is_local ? kLoopbackDelay : longest_delay_);
  bool is_lost = false, is_rejected = false;
  from.last_sent = now;
  for (const Fault& fault : faults_) {
    if (now >= fault.until || !joins(from, fault.from, fault.to)) continue;
    switch (fault.kind) {
      case kLoss:
        is_lost |= simulator().chance(fault.probability);
        break;
      case kDelay:
        delay += simulator().up_to(fault.duration);
        break;
      case kDataLoss:
        is_lost |= packet == Packet::kData;
        break;
      case kReset:
        is_rejected = true;
        break;
      case kRefusal:
        is_rejected |= packet == Packet::kSyn;
        break;
      case kNat:
        from.is_forgotten = to.is_forgotten |= idle > fault.duration;
        break;
    }
  }
  if (packet == Packet::kSyn) from.is_forgotten = to.is_forgotten = false;
  if (is_lost || from.is_forgotten) return {};
  if (!is_rejected) return std::max(from.last_arrival, now + delay);
  if (packet != Packet::kRst) simulator().at(now + delay, [this, &from] { on_rst(from); });
  return {};
}

void SimulatedNetwork::send_syn(End& dialer) {
  const std::optional<Time> arrival = route(dialer, Packet::kSyn);
  trace(dialer, arrival ? "SYN" : "SYN is lost");
  if (!arrival) return retransmit_later(dialer);
  simulator().at(*arrival, [this, &dialer] { on_syn(*dialer.peer); });
}

void SimulatedNetwork::on_syn(End& acceptor) {
  End& dialer = *acceptor.peer;
  const bool is_open = acceptor.listener->state == State::kListening;
  const std::optional<Time> arrival = route(acceptor, is_open ? Packet::kControl : Packet::kRst);
  if (!arrival) return retransmit_later(dialer);
  if (!is_open) return simulator().at(*arrival, [this, &dialer] { on_rst(dialer); });
  acceptor.state = State::kSynReceived;
  simulator().at(*arrival, [this, &dialer] {
    if (dialer.state != State::kSynSent) return;
    dialer.state = State::kEstablished;
    dialer.retries = 0;
    dialer.last_heard = simulator().now();
    send_segment(dialer, 0);
    simulator().notify(*dialer.process);
  });
}

void SimulatedNetwork::flush(End& end) {
  if (end.process == end.peer->process) {
    end.peer->arrived = end.end_of_stream();
    simulator().notify(*end.process);
  } else if (end.state == State::kEstablished && end.retries == 0) {
    send_segment(end, end.sent);
  }
}

// One with nothing in it is the handshake's last ACK, or a keep-alive probe.
void SimulatedNetwork::send_segment(End& end, size_t first) {
  const size_t last = end.sent = end.end_of_stream();
  const bool has_data = first < end.written.size();
  const std::optional<Time> arrival = route(end, has_data ? Packet::kData : Packet::kControl);
  if (has_data) trace(end, arrival ? "data" : "data is lost", end.written.size() - first);
  if (end.has_ended_writing && first < last) trace(end, arrival ? "FIN" : "FIN is lost");
  if (!arrival) return retransmit_later(end);
  simulator().at(end.last_arrival = *arrival, [this, &end, first, last] {
    if (!on_segment(*end.peer, first, last)) return retransmit_later(end);
    end.acked = end.peer->arrived;
    end.unanswered_probes = 0;
    end.last_heard = simulator().now();
    if (std::exchange(end.retries, 0) > 0 && end.sent < end.end_of_stream()) flush(end);
  });
}

bool SimulatedNetwork::on_segment(End& end, size_t first, size_t last) {
  if (end.state == State::kSynReceived) {
    const bool is_open = end.listener->state == State::kListening;
    end.state = is_open ? State::kEstablished : State::kGone;
    if (is_open) end.listener->backlog.push_back(end.fd);
    simulator().notify(*end.process);
  }
  if (end.is_closed && std::min(last, end.peer->written.size()) > end.arrived)
    drop(end, ECONNRESET);
  if (end.state == State::kGone) {
    send_rst(end);
    return false;
  }
  end.last_heard = simulator().now();
  end.unanswered_probes = 0;
  if (first > end.arrived) return false;
  if (last > end.arrived) {
    end.arrived = last;
    simulator().notify(*end.process);
  }
  return route(end, Packet::kControl).has_value();
}

// The timer is set only once a packet is known to be lost, which spares an event for all others.
void SimulatedNetwork::retransmit_later(End& end) {
  const bool is_dialing = end.state == State::kSynSent;
  if (end.state == State::kGone || (!is_dialing && end.acked >= end.sent)) return;
  if (std::exchange(end.will_retransmit, true)) return;
  const Duration timeout = (is_dialing ? kFirstSynTimeout : kFirstTimeout) * (1 << end.retries);
  simulator().at(simulator().now() + std::min(timeout, end.longest_timeout), [this, &end] {
    end.will_retransmit = false;
    const bool is_dialing = end.state == State::kSynSent;
    if (end.state == State::kGone || (!is_dialing && end.acked >= end.sent)) return;
    if (++end.retries > (is_dialing ? kMostSynRetries : kMostRetries)) return drop(end, ETIMEDOUT);
    is_dialing ? send_syn(end) : send_segment(end, end.acked);
  });
}

void SimulatedNetwork::set_keep_alive(int fd, const KeepAlive& settings) {
  End& end = *ends_[fd];
  end.keep_alive = settings;
  simulator().at(simulator().now() + settings.idle, [this, &end] { probe_when_idle(end); });
}

bool SimulatedNetwork::limit_back_off(int fd, Duration longest) {
  if (can_limit_back_off_) ends_[fd]->longest_timeout = longest;
  return can_limit_back_off_;
}

bool SimulatedNetwork::is_free(uint16_t port) const {
  const End& listener = *listeners_.at(port - 1);
  return listener.process->host == simulator().process().host && listener.state == State::kGone;
}

void SimulatedNetwork::probe_when_idle(End& end) {
  if (end.state == State::kGone || end.is_closed) return;
  const auto [idle, interval, probes] = *end.keep_alive;
  const Time now = simulator().now();
  Time next = end.last_heard + idle;
  if (end.state != State::kEstablished || end.acked < end.end_of_stream()) {
    next = now + idle;
  } else if (now >= next) {
    if (end.unanswered_probes++ == probes) return drop(end, ETIMEDOUT);
    send_segment(end, end.sent);
    next = now + interval;
  }
  simulator().at(next, [this, &end] { probe_when_idle(end); });
}

void SimulatedNetwork::send_rst(End& from) {
  const std::optional<Time> arrival = route(from, Packet::kRst);
  trace(from, arrival ? "RST" : "RST is lost");
  if (arrival) simulator().at(*arrival, [this, &from] { on_rst(*from.peer); });
}

void SimulatedNetwork::on_rst(End& end) {
  drop(end, end.state == State::kSynSent ? ECONNREFUSED : end.has_fin() ? EPIPE : ECONNRESET);
}

void SimulatedNetwork::drop(End& end, int error) {
  if (std::exchange(end.state, State::kGone) == State::kGone) return;
  end.error = error;
  if (end.peer && !end.is_closed) trace(end, std::strerror(error));
  simulator().notify(*end.process);
}

void SimulatedNetwork::end_writing(int fd) {
  End& end = *ends_[fd];
  if (!std::exchange(end.has_ended_writing, true)) flush(end);
}

void SimulatedNetwork::close(int fd) {
  End& end = *ends_[fd];
  if (end.is_closed) return;
  if (end.state != State::kEstablished || (end.unread() > 0 && end.process != end.peer->process))
    return reset(fd);
  end.is_closed = true;
  end_writing(fd);
}

void SimulatedNetwork::reset(int fd) {
  End& end = *ends_[fd];
  if (std::exchange(end.is_closed, true)) return;
  if (end.state == State::kEstablished) send_rst(end);
  drop(end, ECONNABORTED);
  for (const int waiting : std::exchange(end.backlog, {})) {
    if (ends_[waiting]->state == State::kEstablished) send_rst(*ends_[waiting]);
    drop(*ends_[waiting], ECONNABORTED);
  }
}

short SimulatedNetwork::readiness(int fd) const {
  const End& end = *ends_[fd];
  const bool is_readable = end.arrived > end.read || end.error || !end.backlog.empty();
  return (is_readable ? POLLIN : 0) | (end.state != State::kSynSent ? POLLOUT : 0);
}

void SimulatedNetwork::trace(const End& end, const char* what, size_t count) const {
  if (!simulator().is_tracing) return;
  simulator().trace("p%d>p%d #%d %s%s", end.process->id, end.peer->process->id,
                    std::min(end.fd, end.peer->fd), what,
                    count ? (", " + std::to_string(count) + " bytes").c_str() : "");
}

}  // namespace rankwise::simulation
