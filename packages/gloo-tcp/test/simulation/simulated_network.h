// TCP between simulated processes: ordered streams with seeded delays, and buffers without limit.
// As with a real kernel, a frozen process's connections are still accepted and its bytes kept.
#pragma once

#include <deque>
#include <set>
#include <string>

#include "simulator.h"

namespace rankwise::simulation {

class SimulatedNetwork {
 public:
  static inline SimulatedNetwork* instance = nullptr;

  /// A listener, or one end of a connection. Its descriptor is its index, and is never used again.
  struct End {
    Process* process;
    int peer = -1;
    bool is_connected = false, is_closed = false, has_ended_writing = false;
    std::string received;
    int error = 0;            ///< What a read gives once `received` is empty.
    std::deque<int> backlog;  ///< A listener's connections that have yet to be accepted.
    Time last_arrival{};      ///< Of what it has sent.
  };

  explicit SimulatedNetwork(Duration longest_delay) : longest_delay_(longest_delay) {
    instance = this;
  }
  ~SimulatedNetwork() { instance = nullptr; }

  /// From now on nothing passes between the two, and neither is told.
  void cut(Process& one, Process& other) { cuts_.insert({{&one, &other}, {&other, &one}}); }
  /// What other processes see when this one ends.
  void close_all(Process& process);

  // The system calls of the running process.

  End& operator[](int fd) { return ends_[fd]; }
  /// A listener's port is its descriptor.
  int open();
  int dial(int port);
  std::pair<int, int> pair();
  void write(int fd, std::string bytes);
  void end_writing(int fd);
  void close(int fd);
  short readiness(int fd) const;

 private:
  void send(int from, int to, std::function<void(End&)> on_arrival);
  void reset(int from);

  const Duration longest_delay_;
  std::deque<End> ends_;
  std::set<std::pair<Process*, Process*>> cuts_;
};

inline SimulatedNetwork& network() { return *SimulatedNetwork::instance; }

}  // namespace rankwise::simulation
