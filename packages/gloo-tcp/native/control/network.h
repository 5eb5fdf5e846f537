// A rank's connections. Each is made when first needed: a control socket, and beside it a data
// transport, which is shared memory where that works and a second socket otherwise.
#pragma once

#include <list>
#include <memory>

#include "control/control_socket.h"
#include "control/handshake.h"
#include "link/link.h"

namespace rankwise {

struct Peer {
  Peer(int rank, LinkListener& listener) : rank(rank), link(rank, listener) {}

  const int rank;
  Link link;
  ControlSocket control;
  Time last_heard = Clock::now();
  Time next_dial{};
  bool dialing = false;
  bool dials_data = false;  ///< Whoever dialed the control socket dials the other one too.
};

enum class PeerState : uint8_t {
  kPresent,
  kDeparted,  ///< It closed in order, or was gone before we first called.
  kDead,      ///< Its host ended the connection.
  kSilent,    ///< It cannot be heard, and may well be alive.
};

class NetworkListener {
 public:
  virtual void on_notice(int from, ConstBytes notice) = 0;
  virtual void on_refused(int rank) = 0;
  virtual void on_disconnected(int rank, bool by_peer) = 0;

 protected:
  ~NetworkListener() = default;
};

class Network {
 public:
  Network(const Config& config, Listener listener, Doorbell& doorbell, LinkListener& link_listener,
          NetworkListener& network_listener);

  /// Starts to connect, if this is the first time. Peers never move or go away.
  Peer& peer(int rank) { return by_rank_[rank] ? *by_rank_[rank] : add_peer(rank); }
  bool in_contact(int rank) const { return by_rank_[rank] && states_[rank] == PeerState::kPresent; }
  /// All the peers so far, this rank included if it has sent to itself. It may grow at any call.
  const std::vector<Peer*>& peers() const { return peers_; }

  PeerState state(int rank) const { return states_[rank]; }
  void give_up_on(int rank, PeerState state);

  /// Sends a notice to any rank, this one included.
  void tell(int rank, ConstBytes notice);

  // For the background thread.
  void watch(Poller& poller);
  /// Gives the time at which it wants to be called again.
  Time tend(Time now);

  /// Blocks briefly, so that notices already sent are not lost to a reset when the sockets close.
  void hang_up();

 private:
  using Handshakes = std::list<Handshake>;

  size_t ring_bytes() const { return tuning::ring_bytes(config_.ranks_on_host()); }
  Peer& add_peer(int rank);
  bool needs_dial(const Peer& peer) const;
  void dial(Peer& peer);
  void advance(Handshakes::iterator handshake);
  void admit(Handshake& handshake);
  void complete(Handshake& handshake, std::unique_ptr<Transport> shared);
  void serve_control(Peer& peer);
  template <class Make>
  auto try_shared_memory(int rank, Make make) -> decltype(make());

  const Config& config_;
  Listener listener_;
  Doorbell& doorbell_;
  LinkListener& link_listener_;
  NetworkListener& network_listener_;
  std::vector<std::unique_ptr<Peer>> by_rank_;
  std::vector<Peer*> peers_;
  std::vector<PeerState> states_;
  Handshakes handshakes_;
  std::vector<std::vector<std::byte>> notices_to_self_;
  bool warned_of_fallback_ = false;
};

}  // namespace rankwise
