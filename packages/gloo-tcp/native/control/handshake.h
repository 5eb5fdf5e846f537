// Opens one connection: both ends prove that they know the job's key, without sending it.
//
//   dialer    Hello (who, what for, nonce)  ->
//                                           <-  Challenge (nonce, proof)    acceptor
//             Response (proof, request)     ->
//                                           <-  Reply
//
// Where UCX is to carry the data, the last two are each followed by their sender's UCX address.
#pragma once

#include "engine/config.h"
#include "system/clock.h"
#include "system/platform.h"
#include "transport/network_transport.h"

namespace rankwise {

class Handshake {
 public:
  enum class Purpose : uint32_t { kControl, kData };
  enum class State { kPending, kNeedsRequest, kNeedsReply, kDone, kFailed };

  /// Blank for a control connection.
  struct Request {
    platform::SharedFileName file{};  ///< Shared memory, if its path is not empty.
    StreamPosition position{};
    uint64_t is_broken = false;  ///< The dialer's data connection, or else it has none.
    uint64_t address_bytes = 0;
  };
  enum class Answer : uint64_t {
    kAccepted,      ///< The stream goes on over this connection, where it was.
    kSharedMemory,  ///< The stream goes through the file instead.
    kDeclined,      ///< Data is in flight on the old connection, which may yet deliver it.
    kRestarted,     ///< Data was lost. A new stream starts on this connection.
  };
  struct Reply {
    Answer answer = Answer::kAccepted;
    uint64_t position = 0;  ///< Of both ends of a restarted stream.
    uint64_t address_bytes = 0;
  };

  Handshake(const Config& config, int peer, Purpose purpose, Time now);
  Handshake(const Config& config, Socket accepted, Time now);
  ~Handshake();

  /// To be called when the socket is ready.
  State advance();
  /// These answer `kNeedsRequest` and `kNeedsReply`, and say whether that could be sent.
  bool send(Request request, ConstBytes address = {});
  bool send(Reply reply, ConstBytes address = {});

  bool connecting() const { return step_ == Step::kConnecting; }
  /// The dialer has sent its request, on which the acceptor may have acted.
  bool has_requested() const { return step_ == Step::kReply; }
  int peer() const { return static_cast<int>(dialing_ ? hello_.to : hello_.from); }
  Purpose purpose() const { return hello_.purpose; }
  const Request& request() const { return response_.request; }
  const Reply& reply() const { return reply_; }
  ConstBytes peer_address() const { return peer_address_; }
  /// A number that is new, and that only the two ends know.
  uint64_t secret() const { return proof_by(kNobody); }

  Socket socket;
  const Time begun;
  /// Its owner erases it later, since a poller may still refer to it.
  bool is_over = false;

 private:
  using Nonce = std::array<uint32_t, 4>;
  using Magic = std::array<char, 8>;
  static constexpr Magic kMagic = {'r', 'a', 'n', 'k', 'w', 'i', 's', 'e'};
  static constexpr uint32_t kNobody = ~0u;

  struct Hello {
    Magic magic;
    uint32_t from, to;
    Purpose purpose;
    Nonce nonce;
  };
  struct Challenge {
    Nonce nonce;
    uint64_t proof;
  };
  struct Response {
    uint64_t proof;
    Request request;
  };
  enum class Step { kConnecting, kHello, kChallenge, kResponse, kReply };

  State on_hello();
  bool fits_request(Answer answer) const;
  State say(Step next, ConstBytes message, ConstBytes address = {});
  bool heard(Bytes part, size_t offset = 0);
  State hear_address(size_t offset, size_t size, State next);
  uint64_t proof_by(uint32_t rank) const;
  static Nonce fresh_nonce();

  const Config& config_;
  const bool dialing_;
  Step step_;
  size_t heard_ = 0;  ///< Of the message that this step waits for.
  Hello hello_{};
  Challenge challenge_{};
  Response response_{};
  Reply reply_{};
  std::vector<std::byte> peer_address_;
};

}  // namespace rankwise
