// One call from its submission to its end. The caller owns it, and may use it again afterwards.
#pragma once

#include <forward_list>
#include <memory>

#include "engine/channel/signature.h"
#include "engine/failure.h"
#include "engine/group/channel.h"
#include "engine/system/clock.h"

namespace rankwise {

class Operation {
 public:
  /// Takes a copy of the record.
  Call& load(ConstBytes record) {
    if (record.size() > capacity_) [[unlikely]] {
      record_ = std::make_unique_for_overwrite<std::byte[]>(record.size());
      capacity_ = static_cast<uint32_t>(record.size());
    }
    return *static_cast<Call*>(std::memcpy(record_.get(), record.data(), record.size()));
  }

  Call& call() const { return *reinterpret_cast<Call*>(record_.get()); }
  const Envelope& envelope() const { return call().envelope; }
  const Label& label() const { return shared_label ? *shared_label : kNoLabel; }
  Signature signature() const { return {envelope(), label()}; }

  /// Null if the call has none.
  std::shared_ptr<const Label> shared_label;
  /// Set, once the operation has ended, if it did not succeed.
  std::shared_ptr<const Failure> failure;
  /// The memory of the objects that were received, which their views then point to.
  std::forward_list<std::unique_ptr<std::byte[]>> objects;

  // The rest is the engine's.

  void prepare() {
    if (failure) failure = nullptr;
    complete_envelope(call());
    ended = detached = stalled = warned = false;
    waiting_since = kNever;
  }

  Channel channel{*this};
  Task task;
  Operation* next = nullptr;  ///< In its group's queue.
  /// Left unset by calls that end at once, to save reading the clock.
  Time waiting_since = kNever;
  uint32_t position = 0;  ///< Among its group's point-to-point operations.
  bool ended = false;
  bool detached = false;  ///< The caller has left, and will be told by an event.
  bool stalled = false;   ///< The caller has waited for it in vain, and now sleeps instead.
  bool warned = false;

 private:
  std::unique_ptr<std::byte[]> record_;
  uint32_t capacity_ = 0;
};

}  // namespace rankwise
