// The pretend interconnect: local sockets that buffer nothing, and that check neither size nor
// type.
#pragma once

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <deque>
#include <map>
#include <utility>
#include <vector>

#include "driver.h"

namespace doubles {

// Ends a kernel or a background call.
struct Interrupted {
  bool byPeer;
};

struct Message {
  // Collectives and point-to-point calls do not share connections. Nor does setting either up,
  // which the host does while earlier kernels run.
  enum Plane { kCollective, kPointToPoint, kBootstrap, kPointToPointSetup, kPlanes } plane;
  int peer;
  bool isSend;
  std::span<char> bytes;

  int channel() const { return 2 * (kPlanes * peer + plane) + isSend; }
  bool isSetup() const { return plane >= kBootstrap; }
};

class Network {
 public:
  Network() = default;
  Network(const Network&) = delete;

  ~Network() {
    for (const int descriptor : descriptors_) close(descriptor);
  }

  void abort() { eventfd_write(aborted_, 1); }
  void awaitAbort() const {
    pollfd entry{aborted_, POLLIN, 0};
    while (poll(&entry, 1, -1) < 0) continue;
  }

  // Waits for all ranks. Each calls every other once per plane, for what it sends.
  void join(const std::string& id, int rank, int size) {
    const int listener = newSocket();
    const sockaddr_un own = addressOf(id, rank);
    if (bind(listener, reinterpret_cast<const sockaddr*>(&own), sizeof own) ||
        listen(listener, SOMAXCONN)) {
      violation("a rank joined one communicator twice");
    }
    for (int peer = 0; peer < size; ++peer) {
      for (const auto plane : {Message::kCollective, Message::kPointToPoint, Message::kBootstrap,
                               Message::kPointToPointSetup}) {
        if (peer == rank) continue;
        const int socket = sockets_[Message{plane, peer, true, {}}.channel()] = newSocket();
        const sockaddr_un theirs = addressOf(id, peer);
        while (connect(socket, reinterpret_cast<const sockaddr*>(&theirs), sizeof theirs))
          wait({}, 1);
        const int channel = Message{plane, rank, false, {}}.channel();
        send(socket, &channel, sizeof channel, MSG_NOSIGNAL);
      }
    }
    for (int left = Message::kPlanes * (size - 1); left > 0; --left) {
      wait({{listener, POLLIN, 0}});
      const int socket =
          descriptors_.emplace_back(accept4(listener, nullptr, nullptr, SOCK_CLOEXEC));
      wait({{socket, POLLIN, 0}});
      int channel;
      if (recv(socket, &channel, sizeof channel, 0) != sizeof channel) throw Interrupted{true};
      sockets_[channel] = socket;
    }
  }

  // Moves all at once, in order within each channel. A send starts only once its receive has, and
  // ends before its data has arrived. If the sender then aborts, the rest of the data is dropped.
  void exchange(const std::vector<Message>& messages) {
    std::map<int, std::deque<Flow>> queues;
    for (const Message& message : messages) queues[message.channel()].push_back({message});
    while (!queues.empty()) {
      std::vector<pollfd> entries;
      for (const auto& [channel, queue] : queues) {
        const bool writes = queue.front().message.isSend == queue.front().started;
        entries.push_back({sockets_.at(channel), short(writes ? POLLOUT : POLLIN), 0});
      }
      entries = wait(std::move(entries));
      auto entry = entries.begin();
      for (auto next = queues.begin(); next != queues.end(); ++entry) {
        auto& queue = next->second;
        const bool isClosed = entry->revents & (POLLHUP | POLLERR);
        if (isClosed && !queue.front().outlivesPeer(entry->fd)) throw Interrupted{true};
        if (entry->revents && queue.front().step(entry->fd)) queue.pop_front();
        next = queue.empty() ? queues.erase(next) : std::next(next);
      }
    }
  }

 private:
  struct Flow {
    Message message;
    bool started = false;

    // NCCL sets up over TCP, which delivers what a peer wrote before it left.
    bool outlivesPeer(int socket) const {
      int unread = 0;
      ioctl(socket, FIONREAD, &unread);
      return message.isSetup() && !message.isSend && started && unread > 0;
    }

    // Gives whether it is complete.
    bool step(int socket) {
      char token = 0;
      const std::span<char> bytes = started ? message.bytes : std::span(&token, 1);
      const int flags = MSG_DONTWAIT | MSG_NOSIGNAL;
      const ssize_t moved = message.isSend == started
                                ? send(socket, bytes.data(), bytes.size(), flags)
                                : recv(socket, bytes.data(), bytes.size(), flags);
      if (moved <= 0) return false;
      if (std::exchange(started, true)) message.bytes = bytes.subspan(moved);
      return message.bytes.empty();
    }
  };

  static sockaddr_un addressOf(const std::string& id, int rank) {
    sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
    std::strcpy(address.sun_path + 1, (id + "/" + std::to_string(rank)).c_str());
    return address;
  }

  int newSocket() {
    return descriptors_.emplace_back(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  }

  std::vector<pollfd> wait(std::vector<pollfd> entries, int timeoutMs = -1) const {
    entries.push_back({aborted_, POLLIN, 0});
    while (poll(entries.data(), entries.size(), timeoutMs) < 0) continue;
    if (entries.back().revents) throw Interrupted{false};
    return entries;
  }

  const int aborted_ = eventfd(0, EFD_CLOEXEC);
  std::vector<int> descriptors_{aborted_};
  std::map<int, int> sockets_;
};

}  // namespace doubles
