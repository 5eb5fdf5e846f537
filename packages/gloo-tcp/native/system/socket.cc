#include "system/socket.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cstring>
#include <memory>
#include <stdexcept>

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

void set_no_delay(const Fd& fd) {
  const int on = 1;
  ::setsockopt(fd.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

}  // namespace

Fd::~Fd() {
  if (fd_ >= 0) ::close(fd_);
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

void Socket::end_writing() { ::shutdown(fd(), SHUT_WR); }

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
