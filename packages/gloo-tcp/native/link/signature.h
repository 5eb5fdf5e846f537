// What ranks must agree on about a call, and how to put it into words.
#pragma once

#include <string>
#include <vector>

#include "engine/call.h"
#include "link/label.h"
#include "system/clock.h"

namespace rankwise {

struct Signature {
  Envelope envelope;
  Label label;  ///< For a skipped call, the reason.
};

Envelope envelope_of(Method method, Call& call);

/// Whether a message fits the call, or the receive, that has `own` and `own_label`.
inline bool agree(const Envelope& own, const Label& own_label, const Envelope& other,
                  const Label& other_label) {
  return (own.sequence == 0 || own.method == other.method) && own.dtype == other.dtype &&
         own.op == other.op && own.count == other.count && own.digest == other.digest &&
         own.root == other.root && own.on_device == other.on_device &&
         own_label.pairs_with(other_label);
}

inline bool agree(const Signature& own, const Signature& other) {
  return agree(own.envelope, own.label, other.envelope, other.label);
}

/// Such as `allReduce(8 float32, op sum, label "loss")`.
std::string describe(const Signature& signature);
/// Such as `30000 ms`.
std::string describe(Duration duration);
/// Such as `rank 2` or `ranks 0, 1, 3`.
std::string describe_ranks(const std::vector<int>& ranks);

struct CallVariant {
  std::vector<int> ranks;
  std::string call;
};

/// The message of a mismatch: the differing calls, one under another.
std::string describe_mismatch(uint64_t sequence, std::vector<CallVariant> variants);

}  // namespace rankwise
