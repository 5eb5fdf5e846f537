// The one seam between Linux and plain POSIX. RANKWISE_FORCE_POSIX=1 takes the POSIX side on Linux.
#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/call.h"
#include "system/fd.h"

namespace rankwise::platform {

/// All of these are non-blocking, closed on exec, and never raise SIGPIPE. Invalid on an error.
/// The first two are closed on fork too.
Fd stream_socket(int family);
Fd accept(int listener);
std::pair<Fd, Fd> socket_pair();
int send_flags();
/// The TCP option for the idle time before the first keep-alive.
int keep_alive_idle_option();
/// Limits the wait between retransmissions. False if the system cannot.
bool limit_back_off(int socket, std::chrono::milliseconds longest);

/// Enough for another process on the host to open a shared file. It travels between ranks.
struct SharedFileName {
  char path[112];
  uint64_t device, inode;
};

/// Memory that another process can open for as long as this object lives.
class SharedFile {
 public:
  /// Reserves the space, so that a full folder is an exception now and not a SIGBUS later.
  SharedFile(const std::string& folder, size_t bytes);
  SharedFile(const SharedFile&) = delete;
  ~SharedFile();

  int fd() const { return fd_.get(); }
  const SharedFileName& name() const { return name_; }

  static Fd open(const SharedFileName& name);

 private:
  Fd fd_;
  SharedFileName name_{};
};

struct RemoteRead {
  uint64_t address;
  Bytes into;
};

/// Copies two ranges straight from another process. False if the system refuses or cannot.
bool read_process(int pid, RemoteRead first, RemoteRead second);

/// The numbers of the cores that the calling thread may run on.
std::vector<int> allowed_cores();
/// Negative if the system does not say.
int current_core();
/// Has the calling thread moved to another of its cores, and leaves it free to come back.
void leave_core(int core);

/// Starts to take a cache line from whichever core has it.
inline void prefetch_to_write(const void* address) {
#ifdef __x86_64__
  // The builtin gives only a read unless the whole build is for a newer CPU.
  asm volatile("prefetchw (%0)" : : "r"(address));
#else
  __builtin_prefetch(address, 1);
#endif
}

inline void cpu_relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace rankwise::platform
