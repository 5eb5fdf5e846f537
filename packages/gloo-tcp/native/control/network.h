// A rank's connections. They are made when first needed, and again whenever they break: a control
// connection each way, and then a data transport, which is shared memory where that works, and
// otherwise a third connection, of TCP or UCX.
//
// A reset or a refusal may come from a firewall, and so proves nothing. A peer is proven gone only
// if it ends its control connection in order and no longer answers a dial, or if it is on this host
// and its port is free.
#pragma once

#include <list>
#include <memory>

#include "control/control_stream.h"
#include "control/dialer.h"
#include "link/link.h"
#include "system/running_clock.h"
#include "transport/ucx/worker.h"

namespace rankwise {

struct Peer {
  Peer(const Config& config, int rank, LinkListener& listener)
      : rank(rank),
        link(rank, listener),
        control_dialer(config, rank, Handshake::Purpose::kControl),
        data_dialer(config, rank, Handshake::Purpose::kData) {}

  /// Whether the link can carry data now, as far as this end knows.
  bool has_data_path() const {
    return connection ? !connection->broken() && !connection->paused() : !!link.transport();
  }
  StreamPosition position() const { return connection ? connection->position() : StreamPosition{}; }

  const int rank;
  Link link;
  NetworkTransport* connection = nullptr;  ///< The link's transport, if it is of that kind.
  ControlStream control;
  Dialer control_dialer, data_dialer;  ///< The lower rank dials the data connection.
  std::unique_ptr<platform::SharedFile> offered_file;
  bool has_connected = false;  ///< To this rank, and so could have said goodbye.
  bool is_suspect = false;     ///< It does not answer, so fresh connections are tried.
  bool has_asked_for_data = false;
  Time connected_at{};      ///< When `connection` was made.
  Time closed_at = kNever;  ///< When it ended its control connection in order.
  Time refused_since = kNever;
};

enum class PeerState : uint8_t {
  kPresent,
  kDeparted,  ///< It closed in order, or was gone before we first called.
  kDead,      ///< Its process is known to have ended.
  kSilent,    ///< It cannot be heard, and may well be alive.
};

class NetworkListener {
 public:
  virtual void on_notice(int from, ConstBytes notice) = 0;
  /// The peer's engine is no more.
  virtual void on_gone(const Peer& peer) = 0;
  /// Data to or from the peer was lost. The groups that use the link must halt before this returns.
  /// Both ends give the same `number`, which is new each time.
  virtual void on_data_lost(int rank, uint64_t number) = 0;
  /// No transport for data can be made to the peer, and trying again would not help.
  virtual void on_unreachable(int rank, const std::string& reason) = 0;

 protected:
  ~NetworkListener() = default;
};

class Network {
 public:
  Network(const Config& config, const RunningClock& clock, Listener listener, Doorbell& doorbell,
          LinkListener& link_listener, NetworkListener& network_listener);

  Time now() const { return clock_.now(); }

  /// Starts to connect, if this is the first time. Peers never move or go away.
  Peer& peer(int rank) { return by_rank_[rank] ? *by_rank_[rank] : add_peer(rank); }
  bool in_contact(int rank) const { return by_rank_[rank] && states_[rank] == PeerState::kPresent; }
  /// All the peers so far, this rank included if it has sent to itself. It may grow at any call.
  const std::vector<Peer*>& peers() const { return peers_; }

  PeerState state(int rank) const { return states_[rank]; }
  void give_up_on(int rank, PeerState state);

  /// Sends a notice to any rank, this one included.
  void tell(int rank, ConstBytes notice);

  /// Null unless some peer's data goes through UCX.
  ucx::Worker* ucx() const { return ucx_.get(); }
  /// For good, and so only once the background thread has stopped.
  void close_ucx();

  // For the background thread.
  void watch(Poller& poller);
  /// Gives the time at which it wants to be called again.
  Time tend(Time now);

 private:
  Peer& add_peer(int rank);
  Time tend(Peer& peer, Time now);
  Time tend(Peer& peer, Dialer& dialer, bool wanted, Time now);
  bool is_gone(const Peer& peer, Time now) const;
  void advance_dial(Peer& peer, Dialer& dialer, Handshake& handshake);
  void advance_accepted(Handshake& handshake);
  void serve_outbound(Peer& peer);
  void serve_inbound(Peer& peer);

  // Data connections, in network_data.cc.
  size_t ring_bytes() const { return tuning::ring_bytes(config_.ranks_on_host()); }
  bool wants_to_dial_data(const Peer& peer) const;
  ConstBytes ucx_address_for(const Peer& peer) const;
  bool request_data(Peer& peer, Handshake& handshake);
  void admit_data(Peer& peer, Handshake& handshake);
  void complete_data(Peer& peer, Handshake& handshake);
  void connect(Peer& peer, Handshake& handshake, StreamPosition position);
  template <class Make>
  auto try_shared_memory(int rank, Make make) -> decltype(make());

  const Config& config_;
  const RunningClock& clock_;
  Listener listener_;
  Doorbell& doorbell_;
  LinkListener& link_listener_;
  NetworkListener& network_listener_;
  std::unique_ptr<ucx::Worker> ucx_;  ///< It outlives the peers' transports.
  std::vector<std::unique_ptr<Peer>> by_rank_;
  std::vector<Peer*> peers_;
  std::vector<PeerState> states_;
  std::list<Handshake> accepted_;
  std::vector<std::vector<std::byte>> notices_to_self_;
  bool warned_of_fallback_ = false;
};

}  // namespace rankwise
