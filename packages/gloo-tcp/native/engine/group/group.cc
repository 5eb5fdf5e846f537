// How a group runs its calls. What it does when they go wrong is in group_faults.cc.
#include "engine/group/group.h"

#include "engine/algorithms/algorithms.h"

namespace rankwise {

Group::Group(GroupId id, Runtime& runtime)
    : id_(id),
      runtime_(runtime),
      mailbox_(runtime.buffers, *this),
      departures_(id, runtime.network) {}

Group::~Group() {
  halt();
  for_each_pending([](Operation& operation) { operation.task = {}; });
}

void Group::open(std::vector<int> members) {
  members_ = std::move(members);
  rank_ = rank_of(runtime_.config.rank);
  std::vector<int> hosts;
  for (const int member : members_) hosts.push_back(runtime_.config.members.at(member).host);
  topology_.emplace(std::move(hosts), rank_);
}

int Group::rank_of(int peer) const {
  const auto member = std::ranges::find(members_, peer);
  return member == members_.end() ? -1 : static_cast<int>(member - members_.begin());
}

void Group::submit(Operation& operation) {
  const Call& call = operation.call;
  operation.channel.bind(*this);
  history_.record(operation.envelope, call.label);
  if (failure_) return end(operation);

  if (call.sequence == 0) {
    operation.position = point_to_point_.size();
    point_to_point_.push_back(&operation);
    if (!halted_) operation.task = execute(operation.channel, operation.call);
    return finish_if_done(operation);
  }
  collectives_.push_back(&operation);
  last_submitted_ = call.sequence;
  if (const auto leaver = departures_.absent_from(call.sequence)) complain_of_leaver(*leaver);
  if (collectives_.size() == 1) run_collectives();
}

void Group::skip(uint64_t sequence, std::string_view reason) {
  history_.record({.sequence = sequence, .method = Method::kSkipped}, reason);
  audit();
}

void Group::run_collectives() {
  for (audit(); !halted_ && !collectives_.empty(); audit()) {
    Operation& operation = *collectives_.front();
    operation.task = execute(operation.channel, operation.call);
    if (halted_ || !operation.task.done()) return;
    collectives_.pop_front();
    end(operation);
  }
}

void Group::resume(std::coroutine_handle<> coroutine, Operation& operation) {
  if (halted_) return;
  coroutine.resume();
  finish_if_done(operation);
}

void Group::finish_if_done(Operation& operation) {
  if (halted_ || !operation.task.done()) return;
  if (operation.call.sequence != 0) {
    collectives_.pop_front();
    end(operation);
    return run_collectives();
  }
  point_to_point_[operation.position] = point_to_point_.back();
  point_to_point_[operation.position]->position = operation.position;
  point_to_point_.pop_back();
  end(operation);
}

void Group::end(Operation& operation) {
  operation.task = {};
  operation.failure = failure_;
  runtime_.on_end(operation);
}

void Group::for_each_pending(const std::function<void(Operation&)>& visit) const {
  for (Operation* operation : collectives_) visit(*operation);
  for (Operation* operation : point_to_point_) visit(*operation);
}

void Group::send(Transfer& transfer, Link& link) {
  if (departures_.has_left(transfer.peer)) complain_of_leaver(transfer.peer);
  if (!halted_) link.send(transfer);
}

void Group::receive(Transfer& transfer) {
  if (halted_) return;
  const int peer = transfer.peer;
  if (mailbox_.post(transfer)) {
    if (!halted_) departures_.release_lingering(mailbox_);
  } else if (peer == kAnyRank ? all_others_left() : departures_.has_left(peer)) {
    complain_of_leaver(peer);
  }
}

Transfer* Group::on_message(Link& link, const Announcement& message) {
  if (halted_) return nullptr;
  if (!is_expected(message.envelope, message.label)) {
    dispute(link.peer(), {message.envelope, std::string(message.label)});
  }
  return halted_ ? nullptr : mailbox_.admit(link, message);
}

// A collective's message must fit the running call, or be for one that is still to come.
bool Group::is_expected(const Envelope& envelope, std::string_view label) const {
  const Operation* const current = running();
  if (envelope.sequence == 0) return true;
  if (!current) return envelope.sequence > history_.called();
  if (envelope.sequence != current->call.sequence)
    return envelope.sequence > current->call.sequence;
  return agree(current->envelope, current->call.label, envelope, label);
}

// What came early is checked when its turn comes.
void Group::audit() {
  mailbox_.for_each_oldest([this](int peer, const Signature& theirs) {
    if (!is_expected(theirs.envelope, theirs.label)) dispute(peer, Signature(theirs));
    return !halted_;
  });
}

void Group::on_leave(Link& link, uint64_t collectives) {
  const int peer = link.peer();
  if (peer != runtime_.config.rank) {
    departures_.note(peer, collectives);
    check_leaver(peer);
  }
  // A halted group keeps the leaver lingering, so that the verdict reaches it.
  departures_.acknowledge(link, !halted_ && (departures_.leaving() || !mailbox_.holds_from(peer)));
}

void Group::on_gone(int peer) {
  departures_.note(peer, Departures::kUnknown);
  departures_.on_delivered(peer, true);
  check_leaver(peer);
}

bool Group::try_leave() {
  if (failure_) return true;
  if (halted_ || !collectives_.empty() || !point_to_point_.empty()) return false;
  if (!departures_.leaving()) {
    departures_.leave(members_, history_.called());
    departures_.release_lingering(mailbox_);
  }
  return departures_.may_go();
}

}  // namespace rankwise
