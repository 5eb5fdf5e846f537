#include "control/handshake.h"

#include <sys/random.h>

#include "control/siphash.h"
#include "engine/tuning.h"
#include "system/bytes.h"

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
      return say(Step::kChallenge, bytes_of(hello_));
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
      if (response_.proof != proof_by(hello_.from)) return State::kFailed;
      return hear_address(sizeof response_, request().address_bytes, State::kNeedsReply);
    case Step::kReply:
      if (!heard(writable_bytes_of(reply_))) break;
      if (!fits_request(reply_.answer)) return State::kFailed;
      return hear_address(sizeof reply_, reply_.address_bytes, State::kDone);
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
  return say(Step::kResponse, bytes_of(challenge_));
}

bool Handshake::send(Request request, ConstBytes address) {
  request.address_bytes = address.size();
  response_ = {proof_by(hello_.from), request};
  return say(Step::kReply, bytes_of(response_), address) != State::kFailed;
}

bool Handshake::send(Reply reply, ConstBytes address) {
  reply.address_bytes = address.size();
  reply_ = reply;
  return say(step_, bytes_of(reply_), address) != State::kFailed;
}

bool Handshake::fits_request(Answer answer) const {
  if (answer == Answer::kSharedMemory) return request().file.path[0];
  if (answer == Answer::kDeclined) return !request().is_broken;
  return answer == Answer::kAccepted || answer == Answer::kRestarted;
}

// A fresh socket always has room for these few bytes.
Handshake::State Handshake::say(Step next, ConstBytes message, ConstBytes address) {
  step_ = next;
  heard_ = 0;
  const bool is_whole = socket.write(message, address) == message.size() + address.size();
  return is_whole ? State::kPending : State::kFailed;
}

/// Reads the part of this step's message that starts at `offset`, and says whether it is all in.
bool Handshake::heard(Bytes part, size_t offset) {
  const size_t end = offset + part.size();
  if (heard_ < end) heard_ += socket.read(part.subspan(heard_ - offset));
  return heard_ >= end;
}

Handshake::State Handshake::hear_address(size_t offset, size_t size, State next) {
  const bool is_due = purpose() == Purpose::kData && config_.uses_ucx_with(peer());
  if ((size > 0) != is_due || size > tuning::kMaxUcxAddressBytes) return State::kFailed;
  peer_address_.resize(size);
  if (heard(peer_address_, offset)) return next;
  return socket.drained() ? State::kFailed : State::kPending;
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
