// What an engine is told of its job when it starts.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "engine/system/socket.h"

namespace rankwise {

struct Member {
  Endpoint endpoint;
  int host = 0;  ///< Equal for the ranks that share one.
  bool shared_memory = false;
  std::string whereabouts;  ///< Its host's name and its pid, for messages.
};

struct Config {
  int rank = 0;
  std::vector<Member> members;
  std::array<uint64_t, 2> key{};  ///< Connections prove that they know it.
  std::string shared_memory_folder;
  int cores_on_host = 0;  ///< How many the ranks of this host may run on, between them.
  std::chrono::milliseconds heartbeat_timeout{};
  /// Called on any thread, with the engine locked.
  std::function<void(const std::string&)> warn;

  int size() const { return static_cast<int>(members.size()); }
  int ranks_on_host() const {
    return static_cast<int>(std::ranges::count(members, members[rank].host, &Member::host));
  }

  std::string name(int member) const {
    return "rank " + std::to_string(member) + " (" + members[member].whereabouts + ")";
  }
};

}  // namespace rankwise
