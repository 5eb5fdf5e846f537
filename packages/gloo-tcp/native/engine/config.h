// What an engine is told of its job when it starts.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "system/clock.h"
#include "system/socket.h"
#include "system/warnings.h"

namespace rankwise {

struct PeerAddress {
  Endpoint endpoint;
  int host = 0;  ///< Equal for the ranks that share one.
  bool shared_memory = false;
  std::string location;  ///< Its host's name and its pid, for messages.
};

struct Config {
  int rank = 0;
  std::vector<PeerAddress> members{};
  std::array<uint64_t, 2> key{};  ///< Connections prove that they know it.
  std::string shared_memory_folder;
  int cores_on_host = 0;      ///< How many the ranks of this host may run on, between them.
  bool is_throttled = false;  ///< A CPU quota allows less than a core for each rank of this host.
  Duration heartbeat_timeout{};
  bool ucx = false;  ///< In place of TCP, for data. All ranks agree on it.
  uint64_t max_object_bytes = uint64_t{1} << 32;
  /// Called on any thread, with the engine locked, so it must not block.
  std::function<void(const std::string&)> warn = print_warning;

  int size() const { return static_cast<int>(members.size()); }
  int ranks_on_host() const {
    return static_cast<int>(std::ranges::count(members, members[rank].host, &PeerAddress::host));
  }

  bool shares_memory_with(int member) const {
    const PeerAddress &own = members[rank], &other = members[member];
    return own.shared_memory && other.shared_memory && own.host == other.host;
  }
  bool uses_ucx_with(int member) const {
    return ucx && member != rank && !shares_memory_with(member);
  }

  std::string name(int member) const {
    return "rank " + std::to_string(member) + " (" + members[member].location + ")";
  }
};

}  // namespace rankwise
