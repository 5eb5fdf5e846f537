// While it sets up, NCCL spins on its sockets and jobs, since it expects a core for each thread.
// With eight ranks on two cores, that starves the peer that it waits for. These versions wait a
// little. A call on a connected communicator uses none of them.
#pragma once

#include <poll.h>
#include <sys/socket.h>
#include <time.h>

#include <algorithm>
#include <cerrno>

#include "redirect.h"

namespace host {

inline constexpr int kPauseMs = 1;

template <auto read, typename... Arguments>
auto readOrPause(int socket, Arguments... arguments) {
  const auto result = read(socket, arguments...);
  if (result >= 0 || errno != EAGAIN) return result;
  pollfd entry{socket, POLLIN, 0};
  poll(&entry, 1, kPauseMs);
  return read(socket, arguments...);
}

inline int pollOrPause(pollfd* entries, nfds_t count, int timeoutMs) {
  return poll(entries, count, timeoutMs == 0 ? kPauseMs : timeoutMs);
}

inline int longerUsleep(useconds_t micros) { return usleep(std::max(micros, 1000u * kPauseMs)); }

inline int longerNanosleep(const timespec* duration, timespec* left) {
  const timespec longer{duration->tv_sec, std::max(duration->tv_nsec, 1'000'000L * kPauseMs)};
  return nanosleep(&longer, left);
}

inline void calmSpinning(const link_map& library) {
  rebind(library, "recv", (void*)readOrPause<recv, void*, size_t, int>);
  rebind(library, "recvmsg", (void*)readOrPause<recvmsg, msghdr*, int>);
  rebind(library, "accept", (void*)readOrPause<accept, sockaddr*, socklen_t*>);
  rebind(library, "poll", (void*)pollOrPause);
  rebind(library, "usleep", (void*)longerUsleep);
  rebind(library, "nanosleep", (void*)longerNanosleep);
}

}  // namespace host
