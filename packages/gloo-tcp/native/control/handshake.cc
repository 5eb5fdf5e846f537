#include "control/handshake.h"

#include <random>

#include "control/siphash.h"

namespace rankwise {

Handshake::Handshake(const Config& config, int peer, Purpose purpose,
                     std::unique_ptr<platform::SharedFile> file)
    : socket(Socket::dial(config.members[peer].endpoint)),
      config_(config),
      dialing_(true),
      step_(Step::kConnecting),
      hello_{kMagic, static_cast<uint32_t>(config.rank), static_cast<uint32_t>(peer), purpose,
             fresh_nonce()},
      file_(std::move(file)) {}

Handshake::Handshake(const Config& config, Socket accepted)
    : socket(std::move(accepted)), config_(config), dialing_(false), step_(Step::kHello) {}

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
      if (heard(writable_bytes_of(challenge_))) return on_challenge();
      break;
    case Step::kResponse:
      if (!heard(writable_bytes_of(response_))) break;
      return response_.proof == proof_by(hello_.from) ? State::kNeedsVerdict : State::kFailed;
    case Step::kVerdict:
      if (!heard(writable_bytes_of(verdict_))) break;
      return verdict_ == Verdict::kTcp || (verdict_ == Verdict::kSharedMemory && file_)
                 ? State::kDone
                 : State::kFailed;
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

Handshake::State Handshake::on_challenge() {
  if (challenge_.proof != proof_by(hello_.to)) return State::kFailed;
  response_.proof = proof_by(hello_.from);
  if (file_) response_.file = file_->name();
  return say(bytes_of(response_), Step::kVerdict);
}

bool Handshake::conclude(Verdict verdict) {
  verdict_ = verdict;
  return say(bytes_of(verdict_), Step::kVerdict) != State::kFailed;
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
  std::random_device random("/dev/urandom");
  return {random(), random(), random(), random()};
}

}  // namespace rankwise
