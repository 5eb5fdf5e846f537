#include "system/limits.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <string>

namespace rankwise {
namespace {

/// This process's cgroup in the hierarchy of that controller. Version 2's has the empty name.
std::string cgroup_of(const std::string& controller) {
  std::ifstream lines("/proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(lines, id, ':') &&
                                          std::getline(lines, controllers, ':') &&
                                          std::getline(lines, path);) {
    if (("," + controllers + ",").find("," + controller + ",") != std::string::npos) return path;
  }
  return "";
}

/// No limit is written as "max" or as -1.
double quota_in(const std::string& folder) {
  double quota = 0, period = 0;
  if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? quota / period : INFINITY;
}

}  // namespace

// Each ancestor's limit holds too. In a container only the root may be there, and is its own
// cgroup.
double cpu_quota() {
  double least = INFINITY;
  for (const std::string controller : {"", "cpu"}) {
    for (std::string path = cgroup_of(controller) + "/"; path.find('/') != std::string::npos;) {
      path.resize(path.rfind('/'));
      least = std::min(least, quota_in("/sys/fs/cgroup/" + controller + path));
    }
  }
  return least;
}

bool yama_allows_single_copy() {
  constexpr int kNeverScope = 3, kPtraceCapability = 19;
  int scope = 0;
  std::ifstream("/proc/sys/kernel/yama/ptrace_scope") >> scope;
  if (scope == 0 || scope >= kNeverScope) return scope == 0;
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "CapEff:";) continue;
  uint64_t capabilities = 0;
  status >> std::hex >> capabilities;
  return capabilities >> kPtraceCapability & 1;
}

}  // namespace rankwise
