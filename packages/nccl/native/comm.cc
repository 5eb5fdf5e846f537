// The life of a communicator.
#include "comm.h"

#include <utility>

namespace rankwise {
namespace {

// Each block of NCCL's has buffers of its own for each direction, and holds an SM while it runs.
constexpr int kMostBlocksOfPair = 4;
// Forgetting only sends a launch through the communicator's thread once more.
constexpr size_t kMostRemembered = 1 << 16;

// Visits a number for each connection that the parts may need.
void forEachConnection(std::span<const JobPart> parts, auto visit) {
  constexpr uint64_t kTopBit = uint64_t{1} << 63;
  uint64_t collectives = 0;
  const auto mix = [&](uint64_t value) {
    collectives = (collectives ^ value) * 0x9e3779b97f4a7c15;
    collectives ^= collectives >> 32;
  };
  for (const auto& [job, part] : parts) {
    for (const NcclStep& step : part->calls) {
      if (step.function == NcclStep::kSend || step.function == NcclStep::kRecv) {
        visit(2 * step.rank + (step.function == NcclStep::kSend));
      } else {
        mix(step.count);
        mix(step.function << 16 | step.type << 8 | (step.op + 1));
      }
    }
  }
  if (collectives != 0) visit(collectives | kTopBit);
}

}  // namespace

Comm::Comm(Device& device, Owner& owner, Setup setup)
    : stream(std::make_shared<Stream>(device)),
      device_(device),
      owner_(owner),
      setup_(std::move(setup)),
      nccl_(std::make_shared<NcclComm>(device)),
      thread_(&Comm::run, this) {
  queue->delegate = [this](std::function<void()> launch) {
    delegated_ = std::move(launch);
    bell_.ring();
  };
}

Comm::~Comm() {
  aborter_.join();
  thread_.join();
  if (originCleanup_.joinable()) originCleanup_.join();
  setup_.origin.discard();
}

bool Comm::mayConnect(std::span<const JobPart> parts) const {
  bool isNew = false;
  forEachConnection(parts, [&](uint64_t connection) { isNew |= !connected_.contains(connection); });
  return isNew;
}

void Comm::noteConnected(std::span<const JobPart> parts) {
  if (connected_.size() > kMostRemembered) connected_.clear();
  forEachConnection(parts, [&](uint64_t connection) { connected_.insert(connection); });
}

void Comm::run() {
  Scheduler& scheduler = device_.scheduler();
  try {
    const Device::Scope scope(device_);
    setUp();
  } catch (const std::exception& error) {
    const Scheduler::Lock lock = scheduler.lock();
    owner_.fail(error.what());
  }
  scheduler.wake();
  for (bool isLast = false; !isLast;) {
    const uint64_t heard = bell_.rings();
    isLast = isAborted_;
    Scheduler::Lock lock = scheduler.lock();
    const auto launch = std::exchange(delegated_, nullptr);
    lock.unlock();
    if (launch) launch();
    if (!isLast) bell_.await([&] { return bell_.rings() != heard; });
  }
}

void Comm::setUp() {
  while (!setup_.origin.isKnownWithin(std::chrono::milliseconds(5))) {
    if (isAborted_) throw Stopped{};
  }
  const std::shared_ptr<NcclComm> origin = setup_.origin.get();
  const std::vector<int>& lostRanks = setup_.origin.lostRanks;
  const bool fits = origin && (!lostRanks.empty() || origin->isAt(setup_.rank, setup_.size));
  const auto decision = bootstrap_.agree(setup_.rank, setup_.size, fits, setup_.send, isAborted_);
  if (!decision.hasOrigin) {
    nccl_->init(setup_.rank, setup_.size, decision.id,
                setup_.isPair ? std::optional(kMostBlocksOfPair) : std::nullopt);
  } else if (lostRanks.empty()) {
    nccl_->adopt(*origin);
  } else {
    nccl_->shrink(*origin, lostRanks);
  }
  if (origin) originCleanup_ = std::thread([origin] { origin->abort(); });
  isReady_ = true;
}

void Comm::abort(std::optional<Promise> successor) {
  isAborted_ = true;
  bell_.ring();
  aborter_ = std::thread(&Comm::end, this, std::move(successor));
}

void Comm::end(std::optional<Promise> successor) {
  if (successor && isReady_ && nccl_->revoke()) return successor->set_value(nccl_);
  successor.reset();
  // A shrink waits in the origin, which NCCL also wants aborted first.
  if (!isReady_ && setup_.origin.isKnownWithin({})) setup_.origin.discard();
  nccl_->abort();
}

}  // namespace rankwise
