// Data connections. Whatever broke or silenced a control connection may have done so to the data
// connection too, so that is made again as well. The two ends compare how much each has written and
// read: if nothing is in flight, the stream moves to the new connection and no call notices.
#include "control/network.h"
#include "transport/shm_transport.h"
#include "transport/tcp_transport.h"
#include "transport/ucx/ucx_transport.h"

namespace rankwise {

using Answer = Handshake::Answer;

template <class Make>
auto Network::try_shared_memory(int rank, Make make) -> decltype(make()) {
  if (!config_.shares_memory_with(rank)) return nullptr;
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

// Only after the control connections, so that a rank that has exchanged data can also say goodbye.
bool Network::wants_to_dial_data(const Peer& peer) const {
  return config_.rank < peer.rank && peer.control.outbound() && peer.control.inbound() &&
         (!peer.has_data_path() || (peer.connection && peer.data_dialer.is_requested()));
}

ConstBytes Network::ucx_address_for(const Peer& peer) const {
  return config_.uses_ucx_with(peer.rank) ? ucx_->address() : ConstBytes();
}

bool Network::request_data(Peer& peer, Handshake& handshake) {
  handshake.socket.keep_alive(config_.heartbeat_timeout);
  Handshake::Request request{.is_broken = true};
  if (peer.connection) {
    while (peer.link.drain()) continue;
    peer.connection->set_paused(true);
    request = {.position = peer.position(), .is_broken = peer.connection->broken()};
  } else if (!peer.offered_file) {
    // The file is kept for later attempts, since the peer may be using it.
    peer.offered_file = try_shared_memory(peer.rank, [&] {
      return std::make_unique<platform::SharedFile>(config_.shared_memory_folder,
                                                    ShmTransport::segment_bytes(ring_bytes()));
    });
  }
  if (peer.offered_file) request.file = peer.offered_file->name();
  return handshake.send(request, ucx_address_for(peer));
}

void Network::admit_data(Peer& peer, Handshake& handshake) {
  const Handshake::Request& request = handshake.request();
  if (request.file.path[0] && !peer.link.transport()) {
    peer.link.attach(try_shared_memory(
        peer.rank, [&] { return ShmTransport::attach(request.file, ring_bytes()); }));
  }
  if (peer.link.transport() && !peer.connection) {
    handshake.send(Handshake::Reply{Answer::kSharedMemory});
    return;
  }
  while (peer.link.drain()) continue;
  const StreamPosition own = peer.position();
  Handshake::Reply reply;
  if (!own.meets(request.position)) {
    const bool is_broken = request.is_broken || !peer.has_data_path();
    // Past every old position, so that a dialer which misses this reply cannot seem to meet it.
    reply = {
        is_broken ? Answer::kRestarted : Answer::kDeclined,
        std::max({own.written, own.read, request.position.written, request.position.read}) + 1};
  }
  handshake.socket.keep_alive(config_.heartbeat_timeout);
  if (handshake.send(reply, ucx_address_for(peer))) complete_data(peer, handshake);
}

void Network::complete_data(Peer& peer, Handshake& handshake) {
  const auto file = std::move(peer.offered_file);
  const Handshake::Reply& reply = handshake.reply();
  peer.has_asked_for_data = false;
  switch (reply.answer) {
    case Answer::kSharedMemory:
      return peer.link.attach(ShmTransport::create(*file, ring_bytes()));
    case Answer::kAccepted:
      return connect(peer, handshake, peer.position());
    case Answer::kDeclined:
      return peer.connection->set_paused(false);
    case Answer::kRestarted:
      network_listener_.on_data_lost(peer.rank, reply.position);
      peer.link.restart();
      return connect(peer, handshake, {reply.position, reply.position});
  }
}

void Network::connect(Peer& peer, Handshake& handshake, StreamPosition position) {
  std::unique_ptr<NetworkTransport> transport;
  if (config_.uses_ucx_with(peer.rank)) {
    try {
      transport = std::make_unique<UcxTransport>(*ucx_, handshake.peer_address(),
                                                 handshake.secret(), position);
    } catch (const std::runtime_error& error) {
      return network_listener_.on_unreachable(peer.rank, error.what());
    }
  } else {
    transport = std::make_unique<TcpTransport>(std::move(handshake.socket), position);
  }
  peer.connection = transport.get();
  peer.connected_at = now();
  peer.link.attach(std::move(transport));
}

void Network::close_ucx() {
  for (Peer* peer : peers_) {
    if (!config_.uses_ucx_with(peer->rank)) continue;
    peer->link.attach(nullptr);
    peer->connection = nullptr;
  }
  ucx_.reset();
}

}  // namespace rankwise
