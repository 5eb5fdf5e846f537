// What can be wrong with the path between two hosts.
#pragma once

#include <bitset>

#include "system/clock.h"

namespace rankwise::simulation {

using Hosts = std::bitset<128>;

enum FaultKind {
  kLoss,      ///< Packets are dropped, each with `probability`.
  kDelay,     ///< Packets take up to `duration` longer.
  kDataLoss,  ///< Packets that carry data are dropped. SYNs, ACKs, FINs and resets pass.
  kReset,     ///< A firewall answers each packet with a reset, and drops resets.
  kRefusal,   ///< A firewall answers SYNs with a reset. Open connections are left alone.
  kNat,       ///< A flow that has been idle for `duration` is forgotten, and dropped from then on.
};

/// It applies to the packets from any host of `from` to any of `to`.
struct Fault {
  FaultKind kind;
  Hosts from, to;
  Time until = kNever;
  double probability = 1;
  Duration duration{};
};

}  // namespace rankwise::simulation
