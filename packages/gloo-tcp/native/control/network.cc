#include "control/network.h"

#include "transport/shm_transport.h"
#include "transport/tcp_transport.h"

namespace rankwise {

Network::Network(const Config& config, Listener listener, Doorbell& doorbell,
                 LinkListener& link_listener, NetworkListener& network_listener)
    : config_(config),
      listener_(std::move(listener)),
      doorbell_(doorbell),
      link_listener_(link_listener),
      network_listener_(network_listener),
      by_rank_(config.members.size()),
      states_(config.members.size(), PeerState::kPresent) {}

[[gnu::noinline]] Peer& Network::add_peer(int rank) {
  auto peer = std::make_unique<Peer>(rank, link_listener_);
  if (rank == config_.rank) peer->link.attach(ShmTransport::loopback());
  doorbell_.ring();
  peers_.push_back(peer.get());
  return *(by_rank_[rank] = std::move(peer));
}

void Network::give_up_on(int rank, PeerState state) {
  states_[rank] = state;
  // A silent rank's sockets stay open: if it came back to closed ones, it would call us dead.
  if (Peer* const peer = by_rank_[rank].get(); peer && state != PeerState::kSilent) {
    peer->control.socket = {};
    peer->link.attach(nullptr);
  }
}

void Network::tell(int rank, ConstBytes notice) {
  if (rank == config_.rank) {
    notices_to_self_.emplace_back(notice.begin(), notice.end());
    doorbell_.ring();
  } else if (states_[rank] == PeerState::kPresent) {
    ControlSocket& control = peer(rank).control;
    control.send(notice);
    if (control.backlogged()) doorbell_.ring();
  }
}

void Network::watch(Poller& poller) {
  for (Peer* peer : peers_) {
    if (!peer->control.socket || !in_contact(peer->rank)) continue;
    poller.watch(peer->control.socket.fd(), peer->control.backlogged(),
                 [this, peer] { serve_control(*peer); });
  }
  size_t accepted = 0;
  for (auto handshake = handshakes_.begin(); handshake != handshakes_.end(); ++handshake) {
    accepted += !handshake->dialing();
    poller.watch(handshake->socket.fd(), handshake->connecting(),
                 [this, handshake] { advance(handshake); });
  }
  if (accepted >= tuning::kMaxAcceptedHandshakes) return;
  poller.watch(listener_.fd(), false, [this] {
    if (Socket socket = listener_.accept()) handshakes_.emplace_back(config_, std::move(socket));
  });
}

Time Network::tend(Time now) {
  for (const auto& notice : std::exchange(notices_to_self_, {})) {
    network_listener_.on_notice(config_.rank, notice);
  }
  std::erase_if(handshakes_, [&](const Handshake& handshake) {
    return handshake.dialing() ? !in_contact(handshake.peer())
                               : now - handshake.begun > tuning::kHandshakeTimeout;
  });
  Time next = kNever;
  for (size_t i = 0; i < peers_.size(); i++) {
    Peer& peer = *peers_[i];
    if (needs_dial(peer) && now >= peer.next_dial) dial(peer);
    if (needs_dial(peer)) next = std::min(next, peer.next_dial);
  }
  return next;
}

bool Network::needs_dial(const Peer& peer) const {
  return !peer.link.transport() && !peer.dialing && in_contact(peer.rank) &&
         (!peer.control.socket || peer.dials_data);
}

template <class Make>
auto Network::try_shared_memory(int rank, Make make) -> decltype(make()) {
  const PeerAddress &own = config_.members[config_.rank], &other = config_.members[rank];
  if (!own.shared_memory || !other.shared_memory || own.host != other.host) return nullptr;
  try {
    return make();
  } catch (const std::system_error& error) {
    if (!std::exchange(warned_of_fallback_, true)) {
      config_.warn("rank " + std::to_string(config_.rank) +
                   " uses TCP instead of shared memory to reach " + config_.name(rank) + ": " +
                   error.what());
    }
    return nullptr;
  }
}

void Network::dial(Peer& peer) {
  if (peer.control.socket) {
    handshakes_.emplace_back(config_, peer.rank, Handshake::Purpose::kData, nullptr);
  } else {
    handshakes_.emplace_back(
        config_, peer.rank, Handshake::Purpose::kControl, try_shared_memory(peer.rank, [&] {
          return std::make_unique<platform::SharedFile>(config_.shared_memory_folder,
                                                        ShmTransport::segment_bytes(ring_bytes()));
        }));
  }
  peer.dialing = true;
  if (handshakes_.back().socket.error()) advance(std::prev(handshakes_.end()));
}

void Network::advance(Handshakes::iterator position) {
  const Handshake::State state = position->advance();
  if (state == Handshake::State::kPending) return;
  Handshakes finished;
  finished.splice(finished.begin(), handshakes_, position);
  Handshake& handshake = finished.front();
  if (state == Handshake::State::kNeedsVerdict) return admit(handshake);
  if (!handshake.dialing() || !in_contact(handshake.peer())) return;

  Peer& other = peer(handshake.peer());
  other.dialing = false;
  if (state == Handshake::State::kDone) {
    const bool shared = handshake.verdict() == Handshake::Verdict::kSharedMemory;
    complete(handshake,
             shared ? ShmTransport::create(*handshake.own_file(), ring_bytes()) : nullptr);
    return;
  }
  // Any other failure may pass. If it does not, the peer's silence runs into the heartbeat timeout.
  other.next_dial = Clock::now() + tuning::kRedial;
  if (handshake.socket.error() == ECONNREFUSED && !other.control.socket) {
    network_listener_.on_refused(other.rank);
  }
}

void Network::admit(Handshake& handshake) {
  using Verdict = Handshake::Verdict;
  const Peer& other = peer(handshake.peer());
  const bool control = handshake.purpose() == Handshake::Purpose::kControl;
  // When two ranks dial each other at once, the lower rank's connection is kept.
  const bool wanted = control
                          ? !other.control.socket && !(other.dialing && config_.rank < other.rank)
                          : other.control.socket && !other.link.transport();
  if (!wanted || !in_contact(other.rank)) {
    handshake.conclude(Verdict::kBusy);
    return;
  }
  std::unique_ptr<Transport> shared;
  if (const auto* file = handshake.offered_file()) {
    shared =
        try_shared_memory(other.rank, [&] { return ShmTransport::attach(*file, ring_bytes()); });
  }
  if (handshake.conclude(shared ? Verdict::kSharedMemory : Verdict::kTcp))
    complete(handshake, std::move(shared));
}

void Network::complete(Handshake& handshake, std::unique_ptr<Transport> shared) {
  Peer& other = peer(handshake.peer());
  other.last_heard = Clock::now();
  if (handshake.purpose() == Handshake::Purpose::kData) {
    return other.link.attach(std::make_unique<TcpTransport>(std::move(handshake.socket)));
  }
  other.control.socket = std::move(handshake.socket);
  other.control.flush();
  other.dials_data = handshake.dialing();
  other.next_dial = {};
  other.link.attach(std::move(shared));
}

void Network::serve_control(Peer& peer) {
  if (!in_contact(peer.rank)) return;
  peer.control.flush();
  if (peer.control.fill()) peer.last_heard = Clock::now();
  while (in_contact(peer.rank)) {
    const std::optional<ConstBytes> notice = peer.control.take();
    if (!notice) break;
    network_listener_.on_notice(peer.rank, *notice);
  }
  if (in_contact(peer.rank) && peer.control.socket.drained()) {
    network_listener_.on_disconnected(peer.rank, peer.control.socket.ended_by_peer());
  }
}

void Network::hang_up() {
  for (const Time deadline = Clock::now() + tuning::kReplyTime; Clock::now() < deadline;) {
    Poller poller;
    bool waiting = false;
    for (Peer* peer : peers_) {
      ControlSocket& control = peer->control;
      if (!control.socket || control.socket.drained() || !in_contact(peer->rank)) continue;
      control.flush();
      if (!control.backlogged()) control.socket.end_writing();
      poller.watch(control.socket.fd(), control.backlogged(), [&control] { control.fill(); });
      waiting = true;
    }
    if (!waiting) return;
    poller.sleep(deadline - Clock::now());
    poller.dispatch();
  }
}

}  // namespace rankwise
