// Failures and the inquests that lead to them. Timeouts and stalls are in supervisor_waits.cc.
#include "engine/supervision/supervisor.h"

namespace rankwise {

Supervisor::Supervisor(const Config& config, Network& network, Groups& groups, Events& events)
    : config_(config),
      network_(network),
      groups_(groups),
      events_(events),
      liveness_(config, network, groups, events, aftermath_,
                [this](Group& group, const Failure& failure) { fail_here(group.id(), failure); }) {}

void Supervisor::on_opened(Group& group) {
  aftermath_.on_opened(group.id());
  if (const Failure* loss = liveness_.brief(group)) fail(group.id(), *loss);
}

// A failed group ends without a farewell, but those who want to go on need to know.
void Supervisor::on_closed(Group& group) {
  aftermath_.on_closed(group.id());
  referrals_.erase(group.id());
  if (!group.failure()) return;
  for (const int member : group.members()) {
    if (member != config_.rank && network_.in_contact(member))
      tell(member, notices::Closed{group.id()});
  }
}

void Supervisor::fail(GroupId id, const Failure& failure) {
  if (failures_.contains(id)) return;
  // The others first: once this rank's program knows, it may exit, and that must not look like the
  // cause.
  flood(network_, config_.rank, notices::Failed{id, failure});
  fail_here(id, failure);
  aftermath_.note(failure);
}

void Supervisor::fail_here(GroupId id, const Failure& failure) {
  const auto [entry, is_new] = failures_.try_emplace(id, std::make_shared<const Failure>(failure));
  if (!is_new) return;
  referrals_.erase(id);
  sessions_.erase(id);
  if (Group* const group = groups_.find(id)) {
    group->fail(entry->second);
    events_.push({.kind = Event::Kind::kGroupFailed, .group = id, .failure = entry->second});
  }
}

void Supervisor::take_up(GroupId id, Complaint complaint) {
  Group* const group = groups_.find(id);
  if (!group || group->failure()) return;
  if (complaint.failure.code == FailureCode::kBackend) return fail(id, complaint.failure);
  notices::Accusation accusation{id, group->members(), std::move(complaint.failure),
                                 complaint.sequence,
                                 awaited_members(*group, std::move(complaint.awaited))};
  const auto [referral, is_new] = referrals_.try_emplace(id, Referral{std::move(accusation)});
  if (is_new) refer(referral->second, Clock::now());
}

// All complaints go to one arbiter, the first member still there, so that there is one verdict.
void Supervisor::refer(Referral& referral, Time now) {
  constexpr size_t kMostTried = 2;
  const Departures& departures = groups_.find(referral.accusation.group)->departures();
  int arbiter = config_.rank;
  for (const int member : referral.accusation.members) {
    if (referral.arbiters.size() >= kMostTried) break;
    if (departures.has_left(member) || std::ranges::count(referral.arbiters, member) > 0) continue;
    arbiter = member;
    break;
  }
  referral.arbiters.push_back(arbiter);
  referral.until = now + tuning::kInquest + tuning::kPromptness;
  tell(arbiter, referral.accusation);
}

Time Supervisor::tend_inquests(Time now) {
  constexpr auto kQuestionInterval = tuning::kInquest / 10;
  for (auto& [id, referral] : referrals_) {
    const int arbiter = referral.arbiters.back();
    if (arbiter == config_.rank) continue;
    if (now >= referral.until || groups_.find(id)->departures().has_left(arbiter))
      refer(referral, now);
  }
  std::vector<std::pair<GroupId, Failure>> verdicts;
  for (auto& [id, session] : sessions_) {
    std::vector<int> ranks = session.inquest.to_question();
    std::erase_if(ranks, [&](int rank) { return network_.fate(rank) != Fate::kPresent; });
    if (ranks.empty() || now >= session.until) {
      verdicts.emplace_back(id, session.inquest.verdict());
    } else if (now >= session.next_question) {
      session.next_question = now + kQuestionInterval;
      for (const int rank : ranks) tell(rank, notices::Question{id, session.inquest.sequence()});
    }
  }
  for (const auto& [id, verdict] : verdicts)
    fail(id, verdict.code == FailureCode::kMismatch ? verdict : aftermath_.trace_back(id, verdict));
  return referrals_.empty() && sessions_.empty() ? kNever : now + kQuestionInterval;
}

void Supervisor::on_notice(int from, ConstBytes bytes) {
  std::optional<notices::Notice> notice = notices::decode(bytes, config_.size());
  if (!notice) return liveness_.on_disconnected(from, false);
  std::visit([&](auto& each) { on(from, each); }, *notice);
}

Group* Supervisor::group_asked_about(int from, GroupId id) {
  if (const auto failure = failures_.find(id); failure != failures_.end()) {
    tell(from, notices::Failed{id, *failure->second});
  }
  Group* const group = groups_.find(id);
  if (!group) tell(from, notices::Closed{id});
  return group;
}

void Supervisor::on(int, notices::Heartbeat&) {}

void Supervisor::on(int from, notices::Goodbye&) { liveness_.on_departed(from); }

void Supervisor::on(int from, notices::Exiting&) { liveness_.on_exiting(from); }

void Supervisor::on(int from, notices::Closed& notice) {
  if (const auto session = sessions_.find(notice.group); session != sessions_.end())
    session->second.inquest.excuse(from);
  Group* const group = groups_.find(notice.group);
  if (!group || from == config_.rank) return;
  group->on_gone(from);
  events_.push({.kind = Event::Kind::kLeftGroup, .group = notice.group, .rank = from});
}

void Supervisor::on(int from, notices::Waiting& notice) {
  if (Group* const group = group_asked_about(from, notice.group)) group->compare(from, notice.call);
}

void Supervisor::on(int from, notices::Accusation& notice) {
  if (!group_asked_about(from, notice.group) || failures_.contains(notice.group)) return;
  sessions_.try_emplace(notice.group,
                        Session{Inquest(config_, notice), Clock::now() + tuning::kInquest});
}

void Supervisor::on(int from, notices::Question& notice) {
  const Group* const group = group_asked_about(from, notice.group);
  if (!group) return;
  tell(from, notices::Testimony{notice.group, group->history().called(),
                                group->signature_of(notice.sequence), describe_activity(*group),
                                awaited_members(*group, group->awaited())});
}

void Supervisor::on(int from, notices::Testimony& notice) {
  const auto session = sessions_.find(notice.group);
  if (session != sessions_.end()) session->second.inquest.hear(from, std::move(notice));
}

void Supervisor::on(int, notices::Failed& notice) { fail(notice.group, notice.failure); }

void Supervisor::on(int from, notices::Parley& notice) {
  if (!groups_.find(notice.group)) return tell(from, notices::Closed{notice.group});
  events_.push({.kind = Event::Kind::kParley,
                .group = notice.group,
                .rank = from,
                .bytes = std::move(notice.bytes)});
}

}  // namespace rankwise
