// How a communicator's members agree to make it, with no help from JavaScript on any of them.
//
// A member that needs it says so to the first member, which asks all. Each answers whether it has
// its part of an origin: a split, or a failed communicator to shrink. Unless all have, the first
// sends them a new id. So no member enters NCCL's set-up before all are about to.
#pragma once

#include <functional>
#include <optional>

#include "api.h"
#include "waiting.h"

namespace rankwise {

class Bootstrap {
 public:
  struct Message {
    // Otherwise it is a request or an answer, and has the receiver open the communicator.
    int isDecision = false;
    // In a decision, whether to use the origin. In an answer, whether the sender can.
    int hasOrigin = false;
    ncclUniqueId id{};
  };
  // `to` is a rank of the communicator.
  using Send = std::function<void(int to, const Message& message)>;

  explicit Bootstrap(Doorbell& bell) : bell_(bell) {}

  void receive(const Message& message) {
    {
      const std::lock_guard lock(mutex_);
      if (message.isDecision) {
        decision_ = message;
      } else {
        answers_++;
        allHaveOrigin_ &= message.hasOrigin != 0;
      }
    }
    bell_.ring();
  }

  // A member is leaving, so the first must not decide any more.
  void callOff() {
    const std::lock_guard lock(mutex_);
    isCalledOff_ = true;
  }

  bool isDecided() {
    const std::lock_guard lock(mutex_);
    return decision_.has_value();
  }

  // The bell must ring when `stop` is set.
  Message agree(int rank, int size, bool hasOrigin, const Send& send,
                const std::atomic<bool>& stop) {
    const auto await = [&](auto holds) {
      bell_.await([&] {
        const std::lock_guard lock(mutex_);
        return stop || holds();
      });
      if (stop) throw Stopped{};
    };
    if (rank != 0) {
      send(0, {.hasOrigin = hasOrigin});
      await([&] { return decision_.has_value(); });
      return *decision_;
    }
    for (int other = 1; other < size; ++other) send(other, {});
    await([&] { return tryToDecide(size, hasOrigin); });
    Message decision = *decision_;
    if (!decision.hasOrigin) CHECKED(nccl, ncclGetUniqueId, &decision.id);
    for (int other = 1; other < size; ++other) send(other, decision);
    return decision;
  }

 private:
  // With the mutex held, so that nothing is decided after `callOff`.
  bool tryToDecide(int size, bool hasOrigin) {
    if (answers_ < size - 1 || isCalledOff_) return false;
    decision_ = {.isDecision = true, .hasOrigin = hasOrigin && allHaveOrigin_};
    return true;
  }

  Doorbell& bell_;
  std::mutex mutex_;
  int answers_ = 0;
  bool allHaveOrigin_ = true;
  bool isCalledOff_ = false;
  std::optional<Message> decision_;
};

}  // namespace rankwise
