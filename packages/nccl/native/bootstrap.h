// How a communicator's members agree to make it, with no help from JavaScript on any of them.
//
// A member that needs it says so to the first member, which sends them all its id. After a shrink,
// the first member asks all, since NCCL can shrink the old communicator only if all still have it.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "api.h"
#include "waiting.h"

namespace rankwise {

class Bootstrap {
 public:
  struct Message {
    // As the receiver numbers it.
    int commId = 0;
    // Otherwise it only has the receiver open the communicator.
    int isDecision = false;
    // In a decision, whether to shrink. Otherwise whether the sender can.
    int shrinks = false;
    ncclUniqueId id{};
  };
  // `to` is a rank of the communicator.
  using Send = std::function<void(int to, Message message)>;

  explicit Bootstrap(Doorbell& bell) : bell_(bell) {}

  void receive(const Message& message) {
    {
      const std::lock_guard lock(mutex_);
      if (message.isDecision) decision_ = message;
      votes_++;
      allCanShrink_ &= message.shrinks != 0;
    }
    bell_.ring();
  }

  // `canShrink` is empty unless the group follows a shrink. The bell must ring when `stop` is set.
  Message agree(int rank, int size, std::optional<bool> canShrink, const Send& send,
                const std::atomic<bool>& stop) {
    const auto await = [&](auto holds) {
      bell_.await([&] {
        const std::lock_guard lock(mutex_);
        return stop || holds();
      });
      if (stop) throw Stopped{};
    };
    if (rank != 0) {
      send(0, {.shrinks = canShrink.value_or(false)});
      await([&] { return decision_.has_value(); });
      return *decision_;
    }
    Message decision{.isDecision = true};
    if (canShrink) {
      for (int other = 1; other < size; ++other) send(other, {});
      await([&] { return votes_ == size - 1; });
      decision.shrinks = *canShrink && allCanShrink_;
    }
    if (!decision.shrinks) CHECKED(nccl, ncclGetUniqueId, &decision.id);
    for (int other = 1; other < size; ++other) send(other, decision);
    return decision;
  }

 private:
  Doorbell& bell_;
  std::mutex mutex_;
  int votes_ = 0;
  bool allCanShrink_ = true;
  std::optional<Message> decision_;
};

}  // namespace rankwise
