#include "engine/channel/mailbox.h"

#include <algorithm>

namespace rankwise {

Mailbox::Arrival::Arrival(Mailbox& mailbox, Link& link, const Announcement& message)
    : mailbox(mailbox),
      link(link),
      signature{message.envelope, std::string(message.label)},
      size(message.size) {
  // A small message is offered only when its sender is out of credit. That may be old news.
  if (message.offer && (size > tuning::kEagerBytes || !link.has_room(size))) {
    unfetched = message.offer;
    return;
  }
  buffer = Buffer(mailbox.pool_, size);
  filling.owner = this;
  filling.group = message.group;
  filling.data = buffer.bytes();
  link.hold(size);
}

Mailbox::Arrival::~Arrival() {
  if (!unfetched) link.release(size);
}

void Mailbox::Arrival::on_done(Transfer&) {
  full = true;
  if (claimant) mailbox.hand_over(*this);
}

bool Mailbox::addresses(const Transfer& receive, int peer, const Envelope& envelope) {
  return (receive.peer == peer || receive.peer == kAnyRank) &&
         receive.envelope.tag == envelope.tag && receive.envelope.sequence == envelope.sequence;
}

bool Mailbox::fit(Transfer& receive, int peer, const Envelope& envelope, std::string_view label,
                  size_t size) {
  receive.peer = peer;
  if (!agree(receive.envelope, receive.label, envelope, label) ||
      (!receive.growable && receive.data.size() != size)) {
    listener_.on_misfit(receive, {envelope, std::string(label)}, size);
    return false;
  }
  if (receive.growable) {
    receive.growable->resize(size);
    receive.data = *receive.growable;
  }
  return true;
}

Transfer* Mailbox::admit(Link& link, const Announcement& message) {
  const auto take = [&](auto& receives) -> Transfer* {
    const auto match = std::ranges::find_if(receives, [&](const Transfer* receive) {
      return addresses(*receive, link.peer(), message.envelope);
    });
    if (match == receives.end()) return nullptr;
    Transfer* const receive = *match;
    receives.erase(match);
    return receive;
  };
  const bool collective = message.envelope.sequence != 0;
  if (Transfer* const receive = collective ? take(collective_receives_) : take(tagged_receives_)) {
    return fit(*receive, link.peer(), message.envelope, message.label, message.size) ? receive
                                                                                     : nullptr;
  }
  Arrival& arrival =
      (collective ? early_[link.peer()] : tagged_).emplace_back(*this, link, message);
  early_count_ += collective;
  return arrival.unfetched ? nullptr : &arrival.filling;
}

bool Mailbox::post(Transfer& receive) {
  const uint64_t sequence = receive.envelope.sequence;
  Arrivals& arrivals = sequence != 0 && early_count_ > 0 ? early_[receive.peer] : tagged_;
  auto match = sequence != 0 && early_count_ == 0 ? arrivals.end() : arrivals.begin();
  while (match != arrivals.end() &&
         !addresses(receive, match->link.peer(), match->signature.envelope)) {
    // The rest belong to later calls.
    match = match->signature.envelope.sequence > sequence ? arrivals.end() : std::next(match);
  }
  if (match == arrivals.end()) {
    sequence != 0 ? collective_receives_.push_back(&receive) : tagged_receives_.push_back(&receive);
    return false;
  }

  Arrival& arrival = *match;
  const Signature& sent = arrival.signature;
  if (!fit(receive, arrival.link.peer(), sent.envelope, sent.label, arrival.size)) return true;
  early_count_ -= sequence != 0;
  if (arrival.unfetched) {
    arrival.link.fetch(*arrival.unfetched, receive);
    arrivals.erase(match);
    return true;
  }
  arrival.claimant = &receive;
  claimed_.splice(claimed_.begin(), arrivals, match);
  if (arrival.full) hand_over(arrival);
  return true;
}

void Mailbox::hand_over(Arrival& arrival) {
  Transfer& receive = *arrival.claimant;
  copy_bytes(receive.data.data(), arrival.buffer.bytes());
  claimed_.erase(std::ranges::find(claimed_, &arrival, [](const Arrival& each) { return &each; }));
  receive.finish();
}

bool Mailbox::holds_from(int peer) const {
  const auto early = early_.find(peer);
  return (early != early_.end() && !early->second.empty()) ||
         std::ranges::any_of(tagged_,
                             [peer](const Arrival& each) { return each.link.peer() == peer; });
}

void Mailbox::clear() {
  collective_receives_.clear();
  tagged_receives_.clear();
  early_.clear();
  early_count_ = 0;
  tagged_.clear();
  claimed_.clear();
}

}  // namespace rankwise
