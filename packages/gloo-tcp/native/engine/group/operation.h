// One call from its submission to its end. The caller owns it, and may use it again afterwards.
#pragma once

#include <memory>

#include "engine/channel/signature.h"
#include "engine/failure.h"
#include "engine/group/channel.h"
#include "engine/system/clock.h"

namespace rankwise {

struct Operation {
  Call call;
  /// Set, once the operation has ended, if it did not succeed.
  std::shared_ptr<const Failure> failure;

  // The rest is the engine's.

  void prepare() {
    failure = nullptr;
    envelope = envelope_of(call);
    channel.sent_ahead = 0;
    ended = detached = warned = false;
    waiting_since = kNever;
  }

  Envelope envelope;
  Channel channel{*this};
  Task task;
  size_t position = 0;  ///< Among its group's point-to-point operations.
  bool ended = false;
  bool detached = false;  ///< The caller has left, and will be told by an event.
  bool warned = false;
  Time waiting_since =
      kNever;  ///< Left unset by calls that end at once, to save reading the clock.
};

}  // namespace rankwise
