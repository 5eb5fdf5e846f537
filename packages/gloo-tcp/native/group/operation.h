// One call from its submission to its end: what stands behind a `rankwise_request`.
#pragma once

#include <forward_list>
#include <list>
#include <memory>
#include <optional>

#include "engine/failure.h"
#include "group/context.h"
#include "link/signature.h"
#include "system/clock.h"

namespace rankwise {

/// What stands behind a `rankwise_event`.
struct Event {
  rankwise_event_kind kind{};
  Operation* operation = nullptr;
  uint64_t user = 0;
  GroupId group = 0;
  int rank = 0;
  std::shared_ptr<const Verdict> verdict{};
  std::string bytes{};
};

class Operation : public rankwise_request {
 public:
  Operation() : rankwise_request{sizeof(rankwise_request), false, nullptr, nullptr} {}
  [[gnu::noinline]] ~Operation() {}

  /// Takes a copy of the record. An operation is used again, so that a call allocates nothing.
  Call& load(const rankwise_call& record) {
    if (record.record_size > capacity_) [[unlikely]] {
      record_ = std::make_unique_for_overwrite<std::byte[]>(record.record_size);
      capacity_ = record.record_size;
      rankwise_request::call = &call();
    }
    ended = detached = stalled = warned = cancelled = false;
    waiting_since = kNever;
    return *static_cast<Call*>(std::memcpy(record_.get(), &record, record.record_size));
  }

  Call& call() const { return *reinterpret_cast<Call*>(record_.get()); }
  const Label& label() const { return shared_label ? *shared_label : kNoLabel; }
  Signature signature() const { return {envelope, label()}; }
  bool may_give_up() const { return has(envelope.method, kMayGiveUp); }

  void set_verdict(std::shared_ptr<const Verdict> verdict) {
    verdict_ = std::move(verdict);
    failure = verdict_.get();
  }

  Envelope envelope;
  std::shared_ptr<const Label> shared_label;  ///< Null if the call has none.
  /// The memory of the objects that were received, which their views then point to.
  std::forward_list<std::unique_ptr<std::byte[]>> objects;
  Context context{*this};
  Task task;
  Operation *next = nullptr, *previous = nullptr;   ///< In its group's queue.
  std::optional<std::list<Event>::iterator> event;  ///< That of its end, until that is polled.
  /// Left unset by calls that end at once, to save reading the clock.
  Time waiting_since = kNever;
  uint32_t position = 0;  ///< Among its group's point-to-point operations.
  bool ended = false;
  bool detached = false;  ///< The caller has left, and will be told by an event.
  bool stalled = false;   ///< The caller has waited for it in vain, and now sleeps instead.
  bool warned = false;
  bool cancelled = false;

 private:
  std::shared_ptr<const Verdict> verdict_;
  std::unique_ptr<std::byte[]> record_;
  uint32_t capacity_ = 0;
};

}  // namespace rankwise
