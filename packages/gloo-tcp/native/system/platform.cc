#include "system/platform.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <numeric>
#include <random>
#include <thread>

#include "system/descriptors.h"

namespace rankwise::platform {
namespace {

#ifdef __linux__
const bool kLinux = [] {
  const char* forced = std::getenv("RANKWISE_FORCE_POSIX");
  return !forced || std::strcmp(forced, "1") != 0;
}();
#else
constexpr bool kLinux = false;
#endif

int prepared(int fd) {
  if (fd < 0) return fd;
  ::fcntl(fd, F_SETFD, FD_CLOEXEC);
  ::fcntl(fd, F_SETFL, O_NONBLOCK);
#ifdef SO_NOSIGPIPE
  const int on = 1;
  ::setsockopt(fd, SOL_SOCKET, SO_NOSIGPIPE, &on, sizeof on);
#endif
  return fd;
}

}  // namespace

Fd stream_socket(int family) {
  return open_unshared([family] {
#ifdef __linux__
    if (kLinux) return ::socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
#endif
    return prepared(::socket(family, SOCK_STREAM, 0));
  });
}

Fd accept(int listener) {
  return open_unshared([listener] {
#ifdef __linux__
    if (kLinux) return ::accept4(listener, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
#endif
    return prepared(::accept(listener, nullptr, nullptr));
  });
}

std::pair<Fd, Fd> socket_pair() {
  int ends[2] = {-1, -1};
  ::socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  return {Fd(prepared(ends[0])), Fd(prepared(ends[1]))};
}

int send_flags() {
#ifdef MSG_NOSIGNAL
  return MSG_NOSIGNAL;
#else
  return 0;
#endif
}

int keep_alive_idle_option() {
#ifdef __linux__
  return TCP_KEEPIDLE;
#else
  return TCP_KEEPALIVE;
#endif
}

bool limit_back_off([[maybe_unused]] int socket,
                    [[maybe_unused]] std::chrono::milliseconds longest) {
#ifdef __linux__
  constexpr int kLongestRetransmissionWait = 44;  // TCP_RTO_MAX_MS, from Linux 6.15.
  const int ms = static_cast<int>(longest.count());
  return ::setsockopt(socket, IPPROTO_TCP, kLongestRetransmissionWait, &ms, sizeof ms) == 0;
#else
  return false;
#endif
}

SharedFile::SharedFile(const std::string& folder, size_t bytes) {
#ifdef __linux__
  // A file that never has a name cannot be left behind, however the process ends.
  if (kLinux) {
    fd_ = Fd(::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
    if (!fd_) throw_errno("cannot create a file in " + folder);
    int error;
    do error = ::posix_fallocate(fd(), 0, static_cast<off_t>(bytes));
    while (error == EINTR);
    if (error)
      throw_errno("cannot reserve " + std::to_string(bytes) + " bytes in " + folder, error);
    std::snprintf(name_.path, sizeof name_.path, "/proc/%d/fd/%d", ::getpid(), fd());
  }
#endif
  if (!kLinux) {
    std::snprintf(name_.path, sizeof name_.path, "/rankwise-%x-%x", ::getpid(),
                  std::random_device()());
    fd_ = Fd(::shm_open(name_.path, O_CREAT | O_EXCL | O_RDWR, 0600));
    if (!fd_) throw_errno("cannot create shared memory");
    if (::ftruncate(fd(), static_cast<off_t>(bytes)) != 0) {
      const int error = errno;
      ::shm_unlink(name_.path);
      throw_errno("cannot size shared memory for " + folder, error);
    }
  }
  struct stat status{};
  ::fstat(fd(), &status);
  name_.device = status.st_dev;
  name_.inode = status.st_ino;
}

SharedFile::~SharedFile() {
  if (!kLinux) ::shm_unlink(name_.path);
}

Fd SharedFile::open(const SharedFileName& name) {
  const std::string path(name.path, ::strnlen(name.path, sizeof name.path));
  // Seen from another PID namespace the path is some other process's file, so do not open it.
  struct stat status{};
  if (kLinux && ::stat(path.c_str(), &status) == 0 &&
      (static_cast<uint64_t>(status.st_dev) != name.device || status.st_ino != name.inode)) {
    throw_errno("cannot open " + path, ESRCH);
  }
  Fd fd(kLinux ? ::open(path.c_str(), O_RDWR | O_CLOEXEC) : ::shm_open(path.c_str(), O_RDWR, 0));
  if (!fd) throw_errno("cannot open " + path);
  return fd;
}

bool read_process([[maybe_unused]] int pid, [[maybe_unused]] RemoteRead first,
                  [[maybe_unused]] RemoteRead second) {
#ifdef __linux__
  if (kLinux) {
    const iovec local[] = {{first.into.data(), first.into.size()},
                           {second.into.data(), second.into.size()}};
    const iovec remote[] = {{reinterpret_cast<void*>(first.address), first.into.size()},
                            {reinterpret_cast<void*>(second.address), second.into.size()}};
    const auto wanted = static_cast<ssize_t>(first.into.size() + second.into.size());
    return ::process_vm_readv(pid, local, 2, remote, 2, 0) == wanted;
  }
#endif
  return false;
}

int current_core() {
#ifdef __linux__
  if (kLinux) return ::sched_getcpu();
#endif
  return -1;
}

void leave_core([[maybe_unused]] int core) {
#ifdef __linux__
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(core, &others);
  if (::sched_setaffinity(0, sizeof others, &others) == 0)
    ::sched_setaffinity(0, sizeof allowed, &allowed);
#endif
}

std::vector<int> allowed_cores() {
  std::vector<int> cores;
#ifdef __linux__
  if (cpu_set_t allowed; kLinux && ::sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    for (int core = 0; core < CPU_SETSIZE; core++) {
      if (CPU_ISSET(core, &allowed)) cores.push_back(core);
    }
    return cores;
  }
#endif
  cores.resize(std::thread::hardware_concurrency());
  std::iota(cores.begin(), cores.end(), 0);
  return cores;
}

}  // namespace rankwise::platform
