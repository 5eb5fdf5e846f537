// Peers, dialing and accepting, and the control connections.
#include "control/network.h"

#include "transport/shm_transport.h"

namespace rankwise {

Network::Network(const Config& config, const RunningClock& clock, Listener listener,
                 Doorbell& doorbell, LinkListener& link_listener, NetworkListener& network_listener)
    : config_(config),
      clock_(clock),
      listener_(std::move(listener)),
      doorbell_(doorbell),
      link_listener_(link_listener),
      network_listener_(network_listener),
      by_rank_(config.members.size()),
      states_(config.members.size(), PeerState::kPresent) {
  for (int rank = 0; rank < config.size() && !ucx_; rank++) {
    if (config.uses_ucx_with(rank)) ucx_ = std::make_unique<ucx::Worker>();
  }
}

[[gnu::noinline]] Peer& Network::add_peer(int rank) {
  auto peer = std::make_unique<Peer>(config_, rank, link_listener_);
  if (rank == config_.rank) peer->link.attach(ShmTransport::loopback());
  doorbell_.ring();
  peers_.push_back(peer.get());
  return *(by_rank_[rank] = std::move(peer));
}

void Network::give_up_on(int rank, PeerState state) {
  states_[rank] = state;
  Peer* const peer = by_rank_[rank].get();
  if (!peer) return;
  peer->control_dialer.clear();
  peer->data_dialer.clear();
  peer->offered_file.reset();
  // A silent rank's sockets stay open, so that it reads the verdict if it comes back.
  if (state == PeerState::kSilent) return;
  peer->control.replace_outbound({});
  peer->control.replace_inbound({});
  peer->link.attach(nullptr);
  peer->connection = nullptr;
}

[[gnu::noinline]] void Network::tell(int rank, ConstBytes notice) {
  if (rank == config_.rank) {
    notices_to_self_.emplace_back(notice.begin(), notice.end());
    doorbell_.ring();
  } else if (states_[rank] == PeerState::kPresent) {
    ControlStream& control = peer(rank).control;
    control.send(notice, now());
    if (control.backlogged()) doorbell_.ring();
  }
}

void Network::watch(Poller& poller) {
  for (Peer* peer : peers_) {
    if (!in_contact(peer->rank)) continue;
    const ControlStream& control = peer->control;
    if (control.inbound())
      poller.watch(control.inbound().fd(), false, [this, peer] { serve_inbound(*peer); });
    if (control.outbound()) {
      poller.watch(control.outbound().fd(), control.backlogged(),
                   [this, peer] { serve_outbound(*peer); });
    }
    for (Dialer* dialer : {&peer->control_dialer, &peer->data_dialer}) {
      for (Handshake& attempt : dialer->attempts()) {
        if (attempt.is_over) continue;
        poller.watch(attempt.socket.fd(), attempt.connecting(),
                     [this, peer, dialer, &attempt] { advance_dial(*peer, *dialer, attempt); });
      }
    }
  }
  for (Handshake& handshake : accepted_)
    poller.watch(handshake.socket.fd(), false, [this, &handshake] { advance_accepted(handshake); });
  if (accepted_.size() >= tuning::kMaxAcceptedHandshakes) return;
  poller.watch(listener_.fd(), false, [this] {
    if (Socket socket = listener_.accept())
      accepted_.emplace_back(config_, std::move(socket), now());
  });
}

Time Network::tend(Time now) {
  for (const auto& notice : std::exchange(notices_to_self_, {})) {
    network_listener_.on_notice(config_.rank, notice);
  }
  std::erase_if(accepted_, [&](const Handshake& handshake) {
    return handshake.is_over || now - handshake.begun > tuning::kHandshakeTimeout;
  });
  Time next = kNever;
  for (size_t i = 0; i < peers_.size(); i++) {
    if (peers_[i]->rank != config_.rank) next = std::min(next, tend(*peers_[i], now));
  }
  return next;
}

Time Network::tend(Peer& peer, Time now) {
  if (in_contact(peer.rank) && peer.closed_at != kNever && is_gone(peer, now))
    network_listener_.on_gone(peer);
  // The lower rank makes the data connection again after any new control connection. One that
  // breaks as soon as it is made, as UCX's does behind a firewall, must not be made again at once.
  if (peer.rank < config_.rank && peer.connection && peer.connection->broken() &&
      now - peer.connected_at >= tuning::kRedial && !std::exchange(peer.has_asked_for_data, true)) {
    peer.control_dialer.request();
  }
  const bool wants_control =
      !peer.control.outbound() || peer.is_suspect || peer.control_dialer.is_requested();
  return std::min(tend(peer, peer.control_dialer, wants_control, now),
                  tend(peer, peer.data_dialer, wants_to_dial_data(peer), now));
}

Time Network::tend(Peer& peer, Dialer& dialer, bool wanted, Time now) {
  wanted &= in_contact(peer.rank);
  Handshake* const attempt = dialer.tend(wanted, now);
  if (attempt && attempt->socket.error()) advance_dial(peer, dialer, *attempt);
  return wanted ? dialer.next() : kNever;
}

// While its control connection is open, a peer's last notices may be still to come.
bool Network::is_gone(const Peer& peer, Time now) const {
  const bool refuses = peer.refused_since != kNever;
  // A container's address may vanish with its process, and then nothing refuses.
  if (peer.closed_at != kNever) return refuses || now - peer.closed_at >= tuning::kLinger;
  const PeerAddress& address = config_.members[peer.rank];
  return refuses && !peer.control.inbound() && address.host == config_.members[config_.rank].host &&
         Listener::is_free(address.endpoint);
}

void Network::advance_dial(Peer& peer, Dialer& dialer, Handshake& handshake) {
  using State = Handshake::State;
  if (handshake.is_over) return;
  const bool is_data = handshake.purpose() == Handshake::Purpose::kData;
  State state = handshake.advance();
  if (state == State::kNeedsRequest) {
    peer.refused_since = kNever;
    if (handshake.begun >= peer.closed_at) peer.closed_at = kNever;
    dialer.choose(handshake);
    const bool sent =
        is_data ? request_data(peer, handshake) : handshake.send(Handshake::Request{});
    state = sent ? State::kPending : State::kFailed;
  }
  if (state == State::kPending) return dialer.on_progress(now());
  if (state == State::kFailed) {
    dialer.on_failed(handshake, now());
    if (handshake.socket.error() != ECONNREFUSED) return;
    peer.refused_since = std::min(peer.refused_since, now());
    if (is_gone(peer, now())) network_listener_.on_gone(peer);
    return;
  }
  dialer.on_done(handshake);
  if (is_data) return complete_data(peer, handshake);
  peer.control.replace_outbound(std::move(handshake.socket));
  peer.data_dialer.request();
}

void Network::advance_accepted(Handshake& handshake) {
  const Handshake::State state = handshake.advance();
  handshake.is_over = state != Handshake::State::kPending;
  if (state != Handshake::State::kNeedsReply || states_[handshake.peer()] != PeerState::kPresent)
    return;
  Peer& other = peer(handshake.peer());
  if (handshake.purpose() == Handshake::Purpose::kData) return admit_data(other, handshake);
  if (!handshake.send(Handshake::Reply{})) return;
  other.closed_at = kNever;
  other.control.replace_inbound(std::move(handshake.socket));
  other.data_dialer.request();
}

void Network::serve_outbound(Peer& peer) {
  if (!peer.control.outbound()) return;
  peer.control.serve_outbound();
  if (!peer.control.outbound().drained()) return;
  peer.control.replace_outbound({});
  peer.control_dialer.hurry();
}

void Network::serve_inbound(Peer& peer) {
  ControlStream& control = peer.control;
  if (!in_contact(peer.rank)) return;
  // Not at the handshake: a peer that leaves before it has read the reply cannot say goodbye.
  peer.has_connected |= control.fill();
  for (const Time time = now(); in_contact(peer.rank);) {
    const std::optional<ConstBytes> notice = control.take(time);
    if (!notice) break;
    network_listener_.on_notice(peer.rank, *notice);
  }
  if (!in_contact(peer.rank) || !control.inbound().drained()) return;
  if (control.inbound().error() == Socket::kClosed) peer.closed_at = now();
  control.replace_inbound({});
  peer.control_dialer.request();
}

}  // namespace rankwise
