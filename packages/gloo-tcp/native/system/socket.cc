#include "system/socket.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <stdexcept>

#include "engine/tuning.h"
#include "system/descriptors.h"
#include "system/platform.h"

namespace rankwise {
namespace {

using AddressInfo = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

AddressInfo parse(const Endpoint& endpoint) {
  addrinfo hints{};
  hints.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV;
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (::getaddrinfo(endpoint.address.c_str(), std::to_string(endpoint.port).c_str(), &hints,
                    &found)) {
    throw std::invalid_argument("\"" + endpoint.address + "\" is not an IP address");
  }
  return {found, ::freeaddrinfo};
}

Fd open_socket(const addrinfo& address) {
  Fd fd = platform::stream_socket(address.ai_family);
  if (!fd) throw_errno("cannot open a socket");
  return fd;
}

template <class Value>
bool set_option(const Fd& fd, int level, int name, Value value) {
  return ::setsockopt(fd.get(), level, name, &value, sizeof value) == 0;
}

void set_no_delay(const Fd& fd) { set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1); }

}  // namespace

Fd::~Fd() {
  if (fd_ >= 0) close_descriptor(fd_);
}

std::pair<Socket, Socket> Socket::pair() {
  auto [one, other] = platform::socket_pair();
  if (!one) throw_errno("cannot open a socket pair");
  return {Socket(std::move(one)), Socket(std::move(other))};
}

Socket Socket::dial(const Endpoint& endpoint) {
  const AddressInfo address = parse(endpoint);
  Fd fd = open_socket(*address);
  set_no_delay(fd);
  const bool begun = ::connect(fd.get(), address->ai_addr, address->ai_addrlen) == 0 ||
                     errno == EINPROGRESS || errno == EINTR;
  const int error = begun ? 0 : errno;
  return Socket(std::move(fd), error);
}

size_t Socket::write(ConstBytes head, ConstBytes body) {
  if (error_) return 0;
  iovec parts[] = {{const_cast<std::byte*>(head.data()), head.size()},
                   {const_cast<std::byte*>(body.data()), body.size()}};
  msghdr message{};
  message.msg_iov = parts;
  message.msg_iovlen = 2;
  const ssize_t written = body.empty()
                              ? ::send(fd(), head.data(), head.size(), platform::send_flags())
                              : ::sendmsg(fd(), &message, platform::send_flags());
  if (written >= 0) return static_cast<size_t>(written);
  note_failure();
  return 0;
}

size_t Socket::read(Bytes into) {
  if (drained_) return 0;
  const ssize_t count = ::recv(fd(), into.data(), into.size(), 0);
  if (count > 0) return static_cast<size_t>(count);
  drained_ = count == 0 || note_failure();
  if (drained_ && !error_) error_ = kClosed;
  return 0;
}

void Socket::reset() {
  set_option(fd_, SOL_SOCKET, SO_LINGER, linger{.l_onoff = 1, .l_linger = 0});
  *this = {};
}

void Socket::keep_alive(Duration outage) {
  const int interval = static_cast<int>(tuning::keep_alive_interval(outage).count());
  set_option(fd_, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_option(fd_, IPPROTO_TCP, TCP_KEEPINTVL, interval);
  set_option(fd_, IPPROTO_TCP, TCP_KEEPCNT, tuning::kKeepAliveProbes);
  set_option(fd_, IPPROTO_TCP, platform::keep_alive_idle_option(), interval);
  limits_back_off_ = platform::limit_back_off(fd(), tuning::retry_interval(outage));
}

bool Socket::note_failure() {
  if (errno == EAGAIN || errno == EINTR) return false;
  if (!error_) error_ = errno;
  return true;
}

Listener::Listener(const std::string& address) {
  const AddressInfo local = parse({address, 0});
  fd_ = open_socket(*local);
  sockaddr_in6 bound{};  // The port is at the same place in both families.
  socklen_t length = sizeof bound;
  if (::bind(fd(), local->ai_addr, local->ai_addrlen) != 0 || ::listen(fd(), SOMAXCONN) != 0 ||
      ::getsockname(fd(), reinterpret_cast<sockaddr*>(&bound), &length) != 0) {
    throw_errno("cannot listen on " + address);
  }
  port_ = ntohs(bound.sin6_port);
  // Accepted connections inherit this, so that those that outlive the listener leave its port free.
  set_option(fd_, SOL_SOCKET, SO_REUSEADDR, 1);
}

bool Listener::is_free(const Endpoint& endpoint) {
  const AddressInfo address = parse(endpoint);
  const Fd fd = open_socket(*address);
  set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
  return ::bind(fd.get(), address->ai_addr, address->ai_addrlen) == 0;
}

Socket Listener::accept() {
  Fd accepted = platform::accept(fd());
  if (accepted) {
    set_no_delay(accepted);
  } else if (errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == ENOBUFS) {
    throw_errno("cannot accept a connection");
  }
  return Socket(std::move(accepted));
}

}  // namespace rankwise
