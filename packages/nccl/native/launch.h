// Work for a stream, as the scheduler sees it. The scheduler's lock guards all that is here.
#pragma once

#include <deque>
#include <functional>
#include <string>

#include "device.h"
#include "waiting.h"

namespace rankwise {

class Stream;

// A group, whose launches fail and are cancelled together.
class Owner {
 public:
  virtual void fail(const std::string& error) = 0;
  // Called after `Scheduler::attend`, and again and again for as long as it gives true.
  virtual bool tend() = 0;

  // None of its launches starts any more.
  bool isStopped = false;
  // Its launches that have started and are not done.
  int inFlight = 0;

 protected:
  ~Owner() = default;
};

// By itself it only has its stream wait for `after`.
struct Launch {
  enum class State { kWaiting, kLaunching, kRunning, kDone, kCancelled };

  Launch(Owner* owner, std::shared_ptr<Stream> stream) : owner(owner), stream(std::move(stream)) {}
  virtual ~Launch() = default;

  // These four are called with the lock held.
  virtual bool isHeld() const { return false; }
  // Whether `enqueue` may take long, or wait for other ranks.
  virtual bool mayBlock() const { return false; }
  virtual void begin() {}
  // Lets go of what the work used. After a cancellation or an error, `hasSucceeded` is false.
  virtual void retire(bool /*hasSucceeded*/) {}

  // These three are called without the lock, and may throw.
  // Takes the memory that it needs. False if it would have to wait for some, and may not.
  virtual bool stage(bool /*mayWait*/) { return true; }
  virtual void enqueue(CUstream) {}
  // Told whether the stream is past the work, it gives whether the launch is over.
  virtual bool poll(bool isReached) { return isReached; }

  void follow(const std::shared_ptr<Launch>& earlier) {
    if (earlier && (after.empty() || after.back() != earlier)) after.push_back(earlier);
  }

  // Null for a program's own kernel.
  Owner* const owner;
  std::shared_ptr<Stream> stream;
  // It is queued once these are, and runs once they have.
  std::vector<std::shared_ptr<Launch>> after;
  // Work of other libraries that it waits for.
  std::vector<Event> prerequisites;
  // About how many entries it takes in its stream.
  size_t entries = 2;
  bool needsStaging = false;
  // Collectives are launched in the order called, across all of a device's communicators.
  bool isCollective = false;

  // The scheduler's own record.
  State state = State::kWaiting;
  uint64_t sequence = 0;
  std::optional<Allocator::Busy> busy;
  std::optional<Event> end;
  // It may block, or fill its stream.
  bool isSlow = false;
  bool hasFailed = false;
  // With no owner to tell, the error passes on to later launches, and is emptied once it is thrown.
  std::shared_ptr<std::string> error;
};

// The launches of one stream or one communicator, which start and end in order.
struct Queue {
  // Runs a launch that may block, on a communicator's own thread.
  std::function<void(std::function<void()>)> delegate;

  // The scheduler's own record.
  std::deque<std::shared_ptr<Launch>> waiting, running;
  size_t entries = 0;
  bool isActive = false;
  bool isPolled = false;
  // Since when, with no progress, it has held up another communicator's collective.
  std::optional<Clock::time_point> stalledSince;
  // Ranks that call two groups in different orders would deadlock if no collective could overtake.
  Clock::duration longestHoldUp = std::chrono::milliseconds(500);
  bool isOvertaken = false;
};

class Stream {
 public:
  explicit Stream(Device& device, std::optional<CUstream> foreign = std::nullopt)
      : device(device), isForeign(foreign), handle_(foreign) {}
  Stream(const Stream&) = delete;
  ~Stream() {
    if (handle_ && !isForeign) device.giveStream(*handle_);
  }

  // Without the lock, and with the device current.
  CUstream handle() {
    const std::lock_guard lock(mutex_);
    if (!handle_) handle_ = device.takeStream();
    return *handle_;
  }

  // Puts a launch last in the stream's order, whichever queue it goes through.
  void append(const std::shared_ptr<Launch>& launch) {
    launch->follow(last);
    last = launch;
  }

  Device& device;
  // Another library's.
  const bool isForeign;
  const std::shared_ptr<Queue> queue = std::make_shared<Queue>();
  std::shared_ptr<Launch> last;
  // Of the launches that are on it.
  size_t entries = 0;

 private:
  std::mutex mutex_;
  std::optional<CUstream> handle_;
};

}  // namespace rankwise
