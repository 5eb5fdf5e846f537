// How a group runs its calls. What it does when they go wrong is in group_faults.cc.
#include "group/group.h"

#include "collectives/collectives.h"

namespace rankwise {

Group::Group(GroupId id, Runtime& runtime)
    : id_(id),
      runtime_(runtime),
      mailbox_(runtime.buffers, runtime.config.max_object_bytes, *this),
      closing_(id, runtime.network) {}

Group::~Group() {
  halt();
  for_each_pending([](Operation& operation) {
    operation.context.reset();
    operation.task = {};
  });
}

void Group::open(std::vector<int> members) {
  members_ = std::move(members);
  rank_ = rank_of(runtime_.config.rank);
  std::vector<int> hosts;
  for (const int member : members_) hosts.push_back(runtime_.config.members.at(member).host);
  history_.allocate();
  topology_.emplace(std::move(hosts), rank_);
}

int Group::rank_of(int peer) const {
  const auto member = std::ranges::find(members_, peer);
  return member == members_.end() ? -1 : static_cast<int>(member - members_.begin());
}

void Group::submit(Operation& operation) {
  const uint64_t sequence = operation.envelope.sequence;
  operation.context.bind(*this);
  history_.record(operation.envelope, operation.label());
  if (failure_) return end(operation);
  if (operation.envelope.method == Method::kSkipped) [[unlikely]] {
    check_unexpected();
    return end(operation);
  }
  if (operation.call().job != 0) [[unlikely]]
    start_job(operation);

  if (sequence == 0) {
    operation.position = static_cast<uint32_t>(point_to_point_.size());
    point_to_point_.push_back(&operation);
    if (holds_back_ && operation.call().job == 0) return held_back_.push(operation);
    if (start(operation)) end_point_to_point(operation);
    return;
  }
  collectives_.push(operation);
  last_submitted_ = sequence;
  if (const auto leaver = closing_.absent_from(sequence)) report_leaver(*leaver);
  if (running() == &operation) run_collectives();
}

/// Whether the operation is done already.
bool Group::start(Operation& operation) {
  try {
    if (!halted_) operation.task = execute(operation.context, operation.call());
  } catch (const std::exception&) {
    abandon();
  }
  // It may have been cancelled while it was held back.
  if (operation.cancelled) [[unlikely]]
    cancel(operation);
  return is_done(operation);
}

void Group::cancel(Operation& operation) {
  if (!operation.may_give_up()) return;
  operation.cancelled = true;
  if (Transfer* const receive = operation.context.sole_transfer()) give_up(*receive);
}

/// Ends the receive with nothing, if it is one that may and no message has matched it.
bool Group::give_up(Transfer& receive) {
  if (halted_ || !has(receive.envelope.method, kMayGiveUp) || !mailbox_.withdraw(receive))
    return false;
  receive.peer = kAnyRank;
  receive.finish();
  return true;
}

bool Group::is_done(Operation& operation) const {
  return !halted_ && operation.task.done() && operation.context.finish();
}

void Group::run_collectives() {
  for (check_unexpected(); !collectives_.empty() && start(*collectives_.front());
       check_unexpected())
    end(collectives_.pop());
}

void Group::resume(std::coroutine_handle<> coroutine, Operation& operation) {
  if (halted_) return;
  coroutine.resume();
  if (operation.envelope.sequence != 0) {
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
  if (failure_) operation.set_verdict(failure_);
  runtime_.on_end(operation);
}

void Group::for_each_pending(const std::function<void(Operation&)>& visit) const {
  // A visit may end the operation, whose owner may then free it.
  for (Operation* next = collectives_.front(); next;) visit(*std::exchange(next, next->next));
  for (Operation* operation : point_to_point_) visit(*operation);
}

void Group::send(Transfer& transfer, Link& link) {
  if (closing_.has_left(transfer.peer)) report_leaver(transfer.peer);
  if (!halted_) link.send(transfer);
}

void Group::receive(Transfer& transfer) {
  const int peer = transfer.peer;
  const bool is_hopeless = peer == kAnyRank ? is_alone() : closing_.has_left(peer);
  if (halted_) return;
  if (mailbox_.post(transfer)) {
    if (!halted_) closing_.release_lingering(mailbox_);
  } else if (is_hopeless && !give_up(transfer)) {
    report_leaver(peer);
  }
}

/// Whether all the others have left. If so, it first reads what this rank has sent itself.
bool Group::is_alone() {
  if (members_.size() <= 1 || closing_.count() + 1 < members_.size()) return false;
  const int self = runtime_.config.rank;
  while (runtime_.network.in_contact(self) && link_to(self).progress()) continue;
  return true;
}

Transfer* Group::on_message(Link& link, const Announcement& message) {
  if (halted_) return nullptr;
  if (!is_expected(message.envelope, message.label)) {
    report_mismatch_with(link.peer(), {message.envelope, message.label});
  }
  return halted_ ? nullptr : mailbox_.admit(link, message);
}

// A collective's message must fit the running call, or be for one that is still to come.
bool Group::is_expected(const Envelope& envelope, const Label& label) const {
  const Operation* const current = running();
  if (envelope.sequence == 0) return true;
  if (!current) return envelope.sequence > history_.called();
  const Envelope& own = current->envelope;
  if (envelope.sequence != own.sequence) return envelope.sequence > own.sequence;
  return agree(own, current->label(), envelope, label);
}

// What came early is checked when its turn comes.
void Group::check_unexpected() {
  mailbox_.for_each_oldest([this](const Message& theirs) {
    if (!is_expected(theirs.envelope, *theirs.label))
      report_mismatch_with(theirs.peer, {theirs.envelope, *theirs.label});
    return !halted_;
  });
}

void Group::on_leave(int peer, uint64_t collectives, uint64_t last_job) {
  if (peer != runtime_.config.rank) {
    closing_.note(peer, collectives);
    check_leaver(peer);
  }
  unacknowledged_[peer] = last_job;
  acknowledge_leavers();
}

void Group::acknowledge_leavers() {
  std::erase_if(unacknowledged_, [this](const auto& entry) {
    const auto [peer, last_job] = entry;
    if (needs_data_plane_of(peer, last_job)) return false;
    // A halted group keeps the leaver lingering, so that the verdict reaches it.
    closing_.acknowledge(link_to(peer), !halted_ && (closing_.leaving() || !holds_from(peer)));
    return true;
  });
}

void Group::on_gone(int peer) {
  closing_.note(peer, CloseHandshake::kUnknown);
  closing_.on_delivered(peer, true);
  check_leaver(peer);
}

bool Group::try_close(Duration timeout) {
  if (failure_) return !plane_ || (plane_->is_aborted() && jobs_.empty());
  if (halted_ || !collectives_.empty() || !point_to_point_.empty()) return false;
  // The sender of a job's message is still waiting, in its data plane, for the receive.
  if (std::ranges::any_of(members_, [this](int peer) { return holds_job_header_from(peer); })) {
    report_leaver(runtime_.config.rank);
    return false;
  }
  if (!closing_.leaving()) {
    // A data plane exchanges data with members that the engine has never had to connect to.
    for (const int member : plane_ ? members_ : std::vector<int>()) runtime_.network.peer(member);
    closing_.leave(members_, history_.called(), last_job_, timeout);
    acknowledge_leavers();
    closing_.release_lingering(mailbox_);
  }
  return closing_.may_go(plane_ != nullptr) && !(plane_ && plane_->needs(rank_));
}

}  // namespace rankwise
