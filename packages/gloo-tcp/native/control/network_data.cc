// Data connections. Whatever broke or silenced a control connection may have done so to the data
// connection too, so that is made again as well. The two ends compare how much each has written and
// read: if nothing is in flight, the stream moves to the new connection and no call notices.
#include "control/network.h"
#include "transport/shm_transport.h"

namespace rankwise {

using Answer = Handshake::Answer;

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

// Only after the control connections, so that a rank that has exchanged data can also say goodbye.
bool Network::wants_to_dial_data(const Peer& peer) const {
  return config_.rank < peer.rank && peer.control.outbound() && peer.control.inbound() &&
         (!peer.has_data_path() || (peer.tcp && peer.data_dialer.is_requested()));
}

Handshake::Request Network::request_data(Peer& peer, Handshake& handshake) {
  handshake.socket.keep_alive(config_.heartbeat_timeout);
  if (peer.tcp) {
    while (peer.link.drain()) continue;
    peer.tcp->set_paused(true);
    return {.position = peer.tcp->position(), .is_broken = peer.tcp->broken()};
  }
  // The same file as in an earlier attempt, since the peer may be using it.
  if (!peer.offered_file) {
    peer.offered_file = try_shared_memory(peer.rank, [&] {
      return std::make_unique<platform::SharedFile>(config_.shared_memory_folder,
                                                    ShmTransport::segment_bytes(ring_bytes()));
    });
  }
  return {.file = peer.offered_file ? peer.offered_file->name() : platform::SharedFileName{},
          .is_broken = true};
}

void Network::admit_data(Peer& peer, Handshake& handshake) {
  const Handshake::Request& request = handshake.request();
  if (request.file.path[0] && !peer.link.transport()) {
    peer.link.attach(try_shared_memory(
        peer.rank, [&] { return ShmTransport::attach(request.file, ring_bytes()); }));
  }
  if (peer.link.transport() && !peer.tcp) {
    handshake.send(Handshake::Reply{Answer::kSharedMemory});
    return;
  }
  while (peer.link.drain()) continue;
  const StreamPosition own = peer.tcp ? peer.tcp->position() : StreamPosition{};
  Handshake::Reply reply;
  if (!own.meets(request.position)) {
    const bool is_broken = request.is_broken || !peer.has_data_path();
    // Past every old position, so that a dialer which misses this reply cannot seem to meet it.
    reply = {
        is_broken ? Answer::kRestarted : Answer::kDeclined,
        std::max({own.written, own.read, request.position.written, request.position.read}) + 1};
  }
  handshake.socket.keep_alive(config_.heartbeat_timeout);
  if (handshake.send(reply)) complete_data(peer, std::move(handshake.socket), reply);
}

void Network::complete_data(Peer& peer, Socket socket, Handshake::Reply reply) {
  const auto file = std::move(peer.offered_file);
  const auto start_at = [&](uint64_t position) {
    auto transport =
        std::make_unique<TcpTransport>(std::move(socket), StreamPosition{position, position});
    peer.tcp = transport.get();
    peer.link.attach(std::move(transport));
  };
  peer.has_asked_for_data = false;
  switch (reply.answer) {
    case Answer::kSharedMemory:
      return peer.link.attach(ShmTransport::create(*file, ring_bytes()));
    case Answer::kAccepted:
      return peer.tcp ? peer.tcp->resume_on(std::move(socket)) : start_at(0);
    case Answer::kDeclined:
      return peer.tcp->set_paused(false);
    case Answer::kRestarted:
      network_listener_.on_data_lost(peer.rank, reply.position);
      peer.link.restart();
      return start_at(reply.position);
  }
}

}  // namespace rankwise
