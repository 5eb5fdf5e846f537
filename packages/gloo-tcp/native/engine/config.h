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
  int cores_on_host = 0;  ///< How many the ranks of this host may run on, between them.
  Duration heartbeat_timeout{};
  /// Called on any thread, with the engine locked, so it must not block.
  std::function<void(const std::string&)> warn = print_warning;

  int size() const { return static_cast<int>(members.size()); }
  int ranks_on_host() const {
    return static_cast<int>(std::ranges::count(members, members[rank].host, &PeerAddress::host));
  }

  std::string name(int member) const {
    return "rank " + std::to_string(member) + " (" + members[member].location + ")";
  }
};

}  // namespace rankwise
