// The machine that NCCL is shown: eight H100s, each with NVLinks to a switch.
#pragma once

namespace host {

inline constexpr int kGpus = 8;
inline constexpr int kComputeCapabilityMajor = 9, kComputeCapabilityMinor = 0;
// GPU n is on this PCI bus plus n.
inline constexpr unsigned kFirstBus = 0xa0;

}  // namespace host
