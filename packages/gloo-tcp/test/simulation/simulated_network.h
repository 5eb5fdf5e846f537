// TCP between simulated hosts, with Linux's timers: retransmission with exponential back-off, of
// SYNs too, keep-alive, FIN and RST. Buffers have no limit, and an ACK that passes takes no time.
// As with a real kernel, a frozen process's connections are still accepted and its bytes ACKed.
#pragma once

#include <optional>
#include <string>

#include "faults.h"
#include "simulator.h"

namespace rankwise::simulation {

struct KeepAlive {
  Duration idle, interval;
  int probes;
};

class SimulatedNetwork {
 public:
  static inline SimulatedNetwork* instance = nullptr;

  enum class State { kListening, kSynSent, kSynReceived, kEstablished, kGone };

  /// A listener, or one end of a connection. Its descriptor is its index, and is never used again.
  struct End {
    size_t unread() const { return peer ? std::min(arrived, peer->written.size()) - read : 0; }
    /// A FIN takes the position after the last byte.
    size_t end_of_stream() const { return written.size() + has_ended_writing; }
    bool has_fin() const { return peer && arrived > peer->written.size(); }

    Process* process;
    int fd;
    State state;
    End* peer = nullptr;
    End* listener = nullptr;  ///< The one that was dialed.
    int error = 0;            ///< Why it is gone.
    bool is_closed = false, has_ended_writing = false;
    std::string written;
    size_t sent = 0, acked = 0;    ///< Positions in its own stream.
    size_t arrived = 0, read = 0;  ///< Positions in its peer's.
    int retries = 0;               ///< Since the last ACK.
    bool will_retransmit = false;
    Time last_arrival{};  ///< Of what it has sent.
    Time last_sent{}, last_heard{};
    bool is_forgotten = false;  ///< By a NAT.
    std::optional<KeepAlive> keep_alive;
    int unanswered_probes = 0;
    Duration longest_timeout = 120s;  ///< Between retransmissions.
    std::vector<int> backlog;         ///< A listener's connections that have yet to be accepted.
  };

  explicit SimulatedNetwork(Duration longest_delay) : longest_delay_(longest_delay) {
    instance = this;
  }
  ~SimulatedNetwork() { instance = nullptr; }

  // Faults.

  void add(const Fault& fault) { faults_.push_back(fault); }
  void add_both_ways(Fault fault);
  /// A NAT between the two sides loses its table: their connections pass nothing from now on.
  void forget_flows(const Hosts& one, const Hosts& other);
  /// Each end on `hosts` of a connection to `peers` gets a forged reset, with that probability.
  void reset_connections(const Hosts& hosts, const Hosts& peers, double probability = 1);
  /// The process ends, and its kernel closes its sockets, not all at the same instant.
  void close_all(Process& process);
  /// The host forgets its sockets without a word, and is silent until it is back.
  void crash(int host, Time back = kNever);

  // The system calls of the running process.

  End& operator[](int fd) { return *ends_[fd]; }
  int listen();
  uint16_t port_of(int listener) const;
  int dial(uint16_t port);
  std::pair<int, int> pair();
  void set_keep_alive(int fd, const KeepAlive& settings);
  /// TCP_RTO_MAX_MS. The seed says whether the kernels are new enough to have it.
  bool limit_back_off(int fd, Duration longest);
  /// Whether the port is one of this host's, and nothing listens on it.
  bool is_free(uint16_t port) const;
  /// Sends what has been added to `written`, unless it is backing off.
  void flush(End& end);
  void end_writing(int fd);
  void close(int fd);
  /// Closes with RST.
  void reset(int fd);
  short readiness(int fd) const;

 private:
  enum class Packet { kSyn, kControl, kData, kRst };

  End& open(Process& process, State state);
  /// When a packet that is sent now arrives, if it does.
  std::optional<Time> route(End& from, Packet packet);
  void send_syn(End& dialer);
  void on_syn(End& acceptor);
  void send_segment(End& end, size_t first);
  /// Whether it is ACKed.
  bool on_segment(End& end, size_t first, size_t last);
  void retransmit_later(End& end);
  void probe_when_idle(End& end);
  void send_rst(End& from);
  void on_rst(End& end);
  void drop(End& end, int error);
  void trace(const End& end, const char* what, size_t count = 0) const;

  const Duration longest_delay_;
  const bool can_limit_back_off_ = simulator().chance(0.5);
  std::vector<std::unique_ptr<End>> ends_;
  std::vector<End*> listeners_;  ///< By port, from 1.
  std::vector<Fault> faults_;
};

inline SimulatedNetwork& network() { return *SimulatedNetwork::instance; }

}  // namespace rankwise::simulation
