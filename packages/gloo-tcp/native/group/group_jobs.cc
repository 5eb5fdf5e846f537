// A group's calls whose data its data plane moves. Each ends only once its job has finished.
#include "group/group.h"

namespace rankwise {

void Group::attach(std::shared_ptr<DataPlane> plane) {
  plane_ = std::move(plane);
  for (PlaneMessage& early : std::exchange(early_plane_messages_, {}))
    deliver_to_data_plane(std::move(early));
}

void Group::deliver_to_data_plane(PlaneMessage message) {
  if (halted_) return;
  if (!plane_) return early_plane_messages_.push_back(std::move(message));
  if (contains(message.rank)) plane_->receive(rank_of(message.rank), message.bytes);
}

// A job starts at once, even behind other collectives, so that its data plane can queue ahead.
[[gnu::noinline]] void Group::start_job(Operation& operation) {
  if (halted_) return;
  jobs_.emplace(operation.call().job, &operation);
  last_job_ = std::max(last_job_, operation.envelope.sequence);
  operation.context.begin_job();
  plane_->start(operation.call().job);
  // An unchecked collective sends no message that would meet a rank's absence.
  const auto gone = closing_.gone_without_notice();
  if (gone && operation.envelope.sequence != 0) report_leaver(*gone);
}

void Group::on_job_finished(uint32_t job) {
  if (const auto entry = jobs_.extract(job)) {
    if (failure_) return end(*entry.mapped());
    entry.mapped()->context.end_job();
  }
  acknowledge_leavers();
}

void Group::add_job_peers(const Operation& operation, std::vector<int>& peers) const {
  if (!has_job(operation.call().job)) return;
  const auto add = [&](int rank) {
    if (rank != rank_) peers.push_back(members_[rank]);
  };
  if (has(operation.envelope.method, kTransfers)) {
    for (const View& view : operation.call().views()) add(view.peer);
  } else {
    for (int rank = 0; rank < std::ssize(members_); rank++) add(rank);
  }
}

bool Group::has_job_with(int peer) const {
  const int rank = rank_of(peer);
  return std::ranges::any_of(jobs_, [rank](const auto& entry) {
    const Operation& operation = *entry.second;
    return !has(operation.envelope.method, kTransfers) ||
           std::ranges::count(operation.call().views(), rank, &View::peer) > 0;
  });
}

// A job can finish on its sender while the data is still on its way, so a leaver has to keep its
// data plane until this rank has finished the calls that the two share.
bool Group::needs_data_plane_of(int leaver, uint64_t leavers_last_job) {
  if (halted_) return false;
  if (plane_ && plane_->needs(rank_of(leaver))) return true;
  if (closing_.leaving()) return false;
  return last_job_ < leavers_last_job || holds_job_header_from(leaver) || has_job_with(leaver);
}

bool Group::holds_job_header_from(int peer) {
  return peer != runtime_.config.rank && mailbox_.holds_from(peer, kJobTag);
}

}  // namespace rankwise
