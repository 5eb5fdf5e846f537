// Opens one connection: both ends prove that they know the job's key, without sending it.
//
//   dialer    Hello (who, what for, nonce)  ->
//                                           <-  Challenge (nonce, proof)    acceptor
//             Response (proof, shared file) ->
//                                           <-  Verdict
#pragma once

#include <memory>
#include <optional>

#include "engine/config.h"
#include "system/clock.h"
#include "system/platform.h"

namespace rankwise {

class Handshake {
 public:
  enum class Purpose : uint32_t { kControl, kData };
  /// `kBusy`: the two ranks dialed each other at once, and this is the connection to drop.
  enum class Verdict : uint32_t { kBusy, kTcp, kSharedMemory };
  enum class State { kPending, kNeedsVerdict, kDone, kFailed };

  Handshake(const Config& config, int peer, Purpose purpose,
            std::unique_ptr<platform::SharedFile> file);
  Handshake(const Config& config, Socket accepted);

  /// To be called when the socket is ready.
  State advance();
  /// The acceptor's answer to `kNeedsVerdict`. Whether it could be sent.
  bool conclude(Verdict verdict);

  bool dialing() const { return dialing_; }
  bool connecting() const { return step_ == Step::kConnecting; }
  int peer() const { return static_cast<int>(dialing_ ? hello_.to : hello_.from); }
  Purpose purpose() const { return hello_.purpose; }
  Verdict verdict() const { return verdict_; }
  const platform::SharedFile* own_file() const { return file_.get(); }
  const platform::SharedFileName* offered_file() const {
    return response_.file.path[0] ? &response_.file : nullptr;
  }

  Socket socket;
  const Time begun = Clock::now();

 private:
  using Nonce = std::array<uint32_t, 4>;
  using Magic = std::array<char, 8>;
  static constexpr Magic kMagic = {'r', 'a', 'n', 'k', 'w', 'i', 's', 'e'};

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
    platform::SharedFileName file;
  };
  enum class Step { kConnecting, kHello, kChallenge, kResponse, kVerdict };

  State on_hello();
  State on_challenge();
  State say(ConstBytes message, Step next);
  bool heard(Bytes message);
  uint64_t proof_by(uint32_t rank) const;
  static Nonce fresh_nonce();

  const Config& config_;
  const bool dialing_;
  Step step_;
  size_t heard_ = 0;
  Hello hello_{};
  Challenge challenge_{};
  Response response_{};
  Verdict verdict_ = Verdict::kBusy;
  std::unique_ptr<platform::SharedFile> file_;
};

}  // namespace rankwise
