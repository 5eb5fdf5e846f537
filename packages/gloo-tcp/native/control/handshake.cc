#include "control/handshake.h"

#include <sys/random.h>

#include "control/siphash.h"

namespace rankwise {

Handshake::Handshake(const Config& config, int peer, Purpose purpose, Time now)
    : socket(Socket::dial(config.members[peer].endpoint)),
      begun(now),
      config_(config),
      dialing_(true),
      step_(Step::kConnecting),
      hello_{kMagic, static_cast<uint32_t>(config.rank), static_cast<uint32_t>(peer), purpose,
             fresh_nonce()} {}

Handshake::Handshake(const Config& config, Socket accepted, Time now)
    : socket(std::move(accepted)),
      begun(now),
      config_(config),
      dialing_(false),
      step_(Step::kHello) {}

// The acceptor may have taken the connection, and would then take a FIN for this process's end.
Handshake::~Handshake() {
  if (socket && has_requested()) socket.reset();
}

Handshake::State Handshake::advance() {
  switch (step_) {
    case Step::kConnecting:
      return say(bytes_of(hello_), Step::kChallenge);
    case Step::kHello:
      if (heard(writable_bytes_of(hello_))) return on_hello();
      // Refuse another protocol at its first wrong byte, without waiting for a whole Hello.
      if (std::memcmp(&hello_.magic, &kMagic, std::min(heard_, sizeof kMagic)) != 0)
        return State::kFailed;
      break;
    case Step::kChallenge:
      if (!heard(writable_bytes_of(challenge_))) break;
      return challenge_.proof == proof_by(hello_.to) ? State::kNeedsRequest : State::kFailed;
    case Step::kResponse:
      if (!heard(writable_bytes_of(response_))) break;
      return response_.proof == proof_by(hello_.from) ? State::kNeedsReply : State::kFailed;
    case Step::kReply:
      if (!heard(writable_bytes_of(reply_))) break;
      return fits_request(reply_.answer) ? State::kDone : State::kFailed;
  }
  return socket.drained() ? State::kFailed : State::kPending;
}

Handshake::State Handshake::on_hello() {
  const auto own_rank = static_cast<uint32_t>(config_.rank);
  if (hello_.magic != kMagic || hello_.to != own_rank || hello_.from == own_rank ||
      hello_.from >= config_.members.size() || hello_.purpose > Purpose::kData) {
    return State::kFailed;
  }
  challenge_.nonce = fresh_nonce();
  challenge_.proof = proof_by(hello_.to);
  return say(bytes_of(challenge_), Step::kResponse);
}

bool Handshake::send(const Request& request) {
  response_ = {proof_by(hello_.from), request};
  return say(bytes_of(response_), Step::kReply) != State::kFailed;
}

bool Handshake::send(const Reply& reply) { return say(bytes_of(reply), step_) != State::kFailed; }

bool Handshake::fits_request(Answer answer) const {
  if (answer == Answer::kSharedMemory) return request().file.path[0];
  if (answer == Answer::kDeclined) return !request().is_broken;
  return answer == Answer::kAccepted || answer == Answer::kRestarted;
}

// A fresh socket always has room for these few bytes.
Handshake::State Handshake::say(ConstBytes message, Step next) {
  step_ = next;
  return socket.write(message) == message.size() ? State::kPending : State::kFailed;
}

bool Handshake::heard(Bytes message) {
  heard_ += socket.read(message.subspan(heard_));
  if (heard_ < message.size()) return false;
  heard_ = 0;
  return true;
}

uint64_t Handshake::proof_by(uint32_t rank) const {
  const struct {
    Hello hello;
    Nonce nonce;
    uint32_t prover;
  } transcript{hello_, challenge_.nonce, rank};
  static_assert(std::has_unique_object_representations_v<decltype(transcript)>, "no padding");
  return siphash(config_.key, bytes_of(transcript));
}

Handshake::Nonce Handshake::fresh_nonce() {
  Nonce nonce;
  if (::getentropy(&nonce, sizeof nonce) != 0) throw_errno("cannot get random bytes");
  return nonce;
}

}  // namespace rankwise
