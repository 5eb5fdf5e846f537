// The attempts to make one connection to one peer.
//
// TCP doubles its wait after each loss, and so may sleep through most of the time that is left once
// an outage ends. A fresh attempt therefore replaces the last one several times a second. The
// oldest is kept beside it, in case the path is only slow.
#pragma once

#include <list>

#include "control/handshake.h"
#include "engine/tuning.h"

namespace rankwise {

class Dialer {
 public:
  Dialer(const Config& config, int peer, Handshake::Purpose purpose)
      : config_(config), peer_(peer), purpose_(purpose) {}

  /// Asks for a new connection at once, though there may be one.
  void request() {
    requested_ = true;
    hurry();
  }
  /// The next attempt need not wait, unless one is under way.
  void hurry() {
    if (std::ranges::all_of(attempts_, &Handshake::is_over)) next_ = {};
  }
  bool is_requested() const { return requested_; }

  /// Drops the attempts that are over, too old or not wanted. Gives the one that it starts, if any.
  Handshake* tend(bool wanted, Time now) {
    for (Handshake& attempt : attempts_) {
      const bool is_stale = now - attempt.begun > tuning::kHandshakeTimeout;
      if (!is_binding(attempt) && (is_stale || (!wanted && !attempt.has_requested())))
        drop(attempt);
    }
    std::erase_if(attempts_, [](const Handshake& attempt) { return attempt.is_over; });
    if (!wanted || now < next()) return nullptr;
    if (attempts_.size() > 1) attempts_.pop_back();
    next_ = now + tuning::kRedial;
    return &attempts_.emplace_back(config_, peer_, purpose_, now);
  }

  /// When the next attempt is due, if one is wanted.
  Time next() const { return !attempts_.empty() && is_binding(attempts_.front()) ? kNever : next_; }
  std::list<Handshake>& attempts() { return attempts_; }
  void clear() {
    for (Handshake& attempt : attempts_) attempt.is_over = true;
  }

  /// The network works, so the attempt now waits for the peer's engine, which no other can hurry.
  void on_progress(Time now) { next_ = now + tuning::kRedialAfterContact; }

  /// Only one attempt at a time makes a request, or the two ends could keep different connections.
  void choose(const Handshake& chosen) {
    for (Handshake& attempt : attempts_) attempt.is_over = &attempt != &chosen;
    requested_ = false;
  }

  void on_done(Handshake& attempt) {
    attempt.is_over = true;
    back_off_ = tuning::kNap;
    if (requested_) hurry();
  }

  void on_failed(Handshake& attempt, Time now) {
    drop(attempt);
    next_ = now + back_off_;
    back_off_ = std::min<Duration>(2 * back_off_, tuning::kRedial);
  }

 private:
  /// The acceptor may have written data to it, which would be lost with it.
  bool is_binding(const Handshake& attempt) const {
    return purpose_ == Handshake::Purpose::kData && attempt.has_requested();
  }

  void drop(Handshake& attempt) {
    if (!std::exchange(attempt.is_over, true)) requested_ |= attempt.has_requested();
  }

  const Config& config_;
  const int peer_;
  const Handshake::Purpose purpose_;
  std::list<Handshake> attempts_;
  bool requested_ = false;
  Time next_{};
  Duration back_off_ = tuning::kNap;
};

}  // namespace rankwise
