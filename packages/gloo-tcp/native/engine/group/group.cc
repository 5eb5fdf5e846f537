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
  for_each_pending([](Operation& operation) {
    operation.channel.reset();
    operation.task = {};
  });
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
  const uint64_t sequence = operation.envelope().sequence;
  operation.channel.bind(*this);
  history_.record(operation.envelope(), operation.label());
  if (failure_) return end(operation);

  if (sequence == 0) {
    operation.position = static_cast<uint32_t>(point_to_point_.size());
    point_to_point_.push_back(&operation);
    if (holds_back_) return held_back_.push(operation);
    if (start(operation)) end_point_to_point(operation);
    return;
  }
  collectives_.push(operation);
  last_submitted_ = sequence;
  if (const auto leaver = departures_.absent_from(sequence)) complain_of_leaver(*leaver);
  if (running() == &operation) run_collectives();
}

void Group::skip(uint64_t sequence, std::string_view reason) {
  history_.record({.sequence = sequence, .method = Method::kSkipped}, Label(reason));
  audit();
}

/// Whether the operation is done already.
bool Group::start(Operation& operation) {
  try {
    if (!halted_) operation.task = execute(operation.channel, operation.call());
  } catch (const std::exception&) {
    abandon();
  }
  return is_done(operation);
}

bool Group::is_done(Operation& operation) const {
  return !halted_ && operation.task.done() && operation.channel.finish();
}

void Group::run_collectives() {
  for (audit(); !collectives_.empty() && start(*collectives_.front()); audit())
    end(collectives_.pop());
}

void Group::resume(std::coroutine_handle<> coroutine, Operation& operation) {
  if (halted_) return;
  coroutine.resume();
  if (operation.envelope().sequence != 0) {
    if (!is_done(operation)) return;
    end(collectives_.pop());
    return run_collectives();
  }
  if (is_done(operation)) end_point_to_point(operation);
  while (!holds_back_ && !held_back_.empty()) {
    if (Operation& next = held_back_.pop(); start(next)) end_point_to_point(next);
  }
}

void Group::end_point_to_point(Operation& operation) {
  point_to_point_[operation.position] = point_to_point_.back();
  point_to_point_[operation.position]->position = operation.position;
  point_to_point_.pop_back();
  end(operation);
}

void Group::end(Operation& operation) {
  operation.task = {};
  if (failure_) operation.failure = failure_;
  runtime_.on_end(operation);
}

void Group::for_each_pending(const std::function<void(Operation&)>& visit) const {
  // A visit may end the operation, whose owner may then free it.
  for (Operation* next = collectives_.front(); next;) visit(*std::exchange(next, next->next));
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
    dispute(link.peer(), {message.envelope, message.label});
  }
  return halted_ ? nullptr : mailbox_.admit(link, message);
}

// A collective's message must fit the running call, or be for one that is still to come.
bool Group::is_expected(const Envelope& envelope, const Label& label) const {
  const Operation* const current = running();
  if (envelope.sequence == 0) return true;
  if (!current) return envelope.sequence > history_.called();
  const Envelope& own = current->envelope();
  if (envelope.sequence != own.sequence) return envelope.sequence > own.sequence;
  return agree(own, current->label(), envelope, label);
}

// What came early is checked when its turn comes.
void Group::audit() {
  mailbox_.for_each_oldest([this](const Message& theirs) {
    if (!is_expected(theirs.envelope, *theirs.label))
      dispute(theirs.peer, {theirs.envelope, *theirs.label});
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
