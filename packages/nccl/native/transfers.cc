// A call's first step waits for its inputs, and makes the copies that need no peer. Only then are
// its transfers posted, so that a kernel of NCCL's never waits for other work of its rank.
#include "transfers.h"

#include <set>
#include <utility>

#include "group.h"

namespace rankwise {
namespace {

// So many eager bytes may be on their way to a peer, or wait there. That bounds its memory, and how
// long a heartbeat can be stuck behind them.
constexpr uint64_t kEagerWindow = 512 << 10;

uint64_t costOf(const std::string& message) { return message.size() + 64; }

}  // namespace

Transfers::Transfers(Group& group)
    : group_(group), copies_(std::make_shared<Stream>(group.device())) {}

void Transfers::start(const std::shared_ptr<Job>& job) {
  std::vector<JobPart> firstStep;
  std::set<int> largePeers;
  for (size_t index = 0; index < job->parts.size(); index++) {
    Part& part = job->parts[index];
    const JobPart each{job, &part};
    if (part.kind == Part::kSend || part.kind == Part::kRecv) {
      rendezvous_.add(part.peer, part.kind == Part::kSend, {job, index});
      largePeers.insert(part.peer);
    } else if (part.kind == Part::kEagerRecv) {
      eager_[part.peer].receives.push_back(each);
    } else {
      if (part.kind == Part::kEagerSend) eager_[part.peer].sends.push_back(each);
      firstStep.push_back(each);
    }
  }
  job->isWithEveryPeer = group_.size() > 2 && std::ssize(largePeers) + 1 == group_.size();
  const size_t others = job->parts.size() - firstStep.size();
  job->unfinished = 1 + others;
  launchFirstStep(job, std::move(firstStep));
  if (job->stream && others > 0) {
    job->join = std::make_shared<Join>(&group_, job->stream);
    job->join->unlaunched = others;
    job->stream->append(job->join);
    group_.scheduler().add(job->stream->queue, job->join);
  }
}

void Transfers::launchFirstStep(const std::shared_ptr<Job>& job, std::vector<JobPart> parts) {
  const bool isEmpty = parts.empty();
  const bool hasLoopback = !isEmpty && parts.back().part->kind == Part::kLoopback;
  const auto launch = std::make_shared<JobLaunch>(group_, job->stream, nullptr, std::move(parts));
  JobLaunch::orderAfterInputs(launch, *job);
  if (hasLoopback) launch->follow(std::exchange(lastLoopback_, launch));
  launch->onSuccess = [this, job](auto) {
    job->isReady = true;
    group_.finishPart(*job);
    group_.scheduler().attend(group_);
  };
  if (!job->stream) {
    const bool waits = !launch->prerequisites.empty() ||
                       std::ranges::any_of(launch->after, [](const auto& earlier) {
                         return earlier->state != Launch::State::kDone || earlier->hasFailed;
                       });
    if (isEmpty && !waits) return launch->retire(true);
    launch->stream = waits ? streamToWaitOn(job->parts[0]) : copies_;
    launch->stream->append(launch);
  }
  group_.scheduler().add(launch->stream->queue, launch);
}

std::shared_ptr<Stream> Transfers::streamToWaitOn(const Part& part) {
  auto& stream = laterCopies_[{part.peer, part.kind}];
  if (!stream) stream = std::make_shared<Stream>(group_.device());
  return stream;
}

bool Transfers::advance() {
  for (auto& [rank, peer] : eager_) advanceEager(rank, peer);
  return rendezvous_.advance({group_.groupCommState(), group_.collectivesBegun(), onGroupComm_ > 0},
                             Clock::now());
}

void Transfers::advanceEager(int rank, EagerPeer& peer) {
  auto& [inFlight, delivered, sends, receives, messages] = peer;
  for (; inFlight < kEagerWindow && !sends.empty() && sends.front().job->isReady;
       sends.pop_front()) {
    inFlight += costOf(sends.front().part->message);
    group_.sendBytes(rank, Group::Topic::kEager, sends.front().part->message);
  }
  std::vector<JobPart> deliveries;
  // A message of another size is a mismatch, which is the control plane's to report.
  for (; !messages.empty() && !receives.empty() && receives.front().job->isReady &&
         messages.front().size() == receives.front().part->messageBytes;
       messages.pop_front(), receives.pop_front()) {
    delivered += costOf(messages.front());
    receives.front().part->message = std::move(messages.front());
    deliveries.push_back(std::move(receives.front()));
  }
  if (delivered >= kEagerWindow / 4)
    group_.send(rank, Group::Topic::kCredit, std::exchange(delivered, 0));
  if (!deliveries.empty()) launchParts(nullptr, std::move(deliveries));
}

void Transfers::launchParts(Comm* comm, std::vector<JobPart> parts) {
  const auto stream = comm ? comm->stream : copies_;
  const auto launch = std::make_shared<JobLaunch>(group_, stream, comm, parts);
  stream->append(launch);
  for (const auto& [job, part] : parts) {
    if (!job->join) continue;
    job->join->follow(launch);
    if (--job->join->unlaunched == 0) job->join.reset();
  }
  const bool isOnGroupComm = comm && !comm->isPair();
  onGroupComm_ += isOnGroupComm;
  launch->onSuccess = [this, isOnGroupComm](std::span<const JobPart> done) {
    onGroupComm_ -= isOnGroupComm;
    for (const JobPart& each : done) group_.finishPart(*each.job);
  };
  group_.scheduler().add(comm ? comm->queue : stream->queue, launch);
}

void Transfers::send(int peer, const Rendezvous::Message& message) {
  group_.send(peer, Group::Topic::kRendezvous, message);
}

void Transfers::openGroupComm() { group_.groupComm(); }

void Transfers::launch(std::optional<int> pair, std::vector<Rendezvous::Transfer> transfers) {
  std::vector<JobPart> parts;
  for (const auto& [batch, index] : transfers) {
    const auto job = std::static_pointer_cast<Job>(batch);
    parts.push_back({job, &job->parts[index]});
  }
  launchParts(pair ? &group_.pairComm(*pair) : &group_.groupComm(), std::move(parts));
}

}  // namespace rankwise
