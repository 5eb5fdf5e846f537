// A group's recent calls, kept so that a failure can say what this rank did.
#pragma once

#include <vector>

#include "link/signature.h"

namespace rankwise {

class History {
 public:
  /// Not at once, since most of a group's memory is here, and it may never be opened.
  void allocate() { collectives_.resize(kKept); }

  void record(const Envelope& envelope, const Label& label) {
    latest_ = envelope.sequence == 0 ? &point_to_point_ : &collectives_[envelope.sequence % kKept];
    latest_->envelope = envelope;
    if (label != latest_->label) latest_->label = label;
    called_ = std::max(called_, envelope.sequence);
  }

  /// The number of the latest collective, skipped or not.
  uint64_t called() const { return called_; }
  const Signature* latest() const { return latest_; }

  const Signature* find(uint64_t sequence) const {
    if (sequence == 0 || sequence > called_) return nullptr;
    const Signature& kept = collectives_[sequence % kKept];
    return kept.envelope.sequence == sequence ? &kept : nullptr;
  }

 private:
  static constexpr size_t kKept = 256;

  std::vector<Signature> collectives_;
  Signature point_to_point_;
  Signature* latest_ = nullptr;
  uint64_t called_ = 0;
};

}  // namespace rankwise
