#include "link/mailbox.h"

namespace rankwise {
namespace {

Transfer* older_of(Transfer* one, Transfer* other) {
  return !one || (other && other->order < one->order) ? other : one;
}

}  // namespace

Mailbox::Unexpected::Unexpected(Mailbox& mailbox, Link& link, const Announcement& message)
    : mailbox(mailbox), link(link), own_label(message.label), size(message.size) {
  envelope = message.envelope;
  group = message.group;
  label = &own_label;
  peer = link.peer();
  owner = this;
  // A small message is offered when its sender is out of credit. If there is room by now, fetch it.
  if (message.offer && (size > tuning::kEagerBytes || !link.has_room(size))) {
    unfetched = *message.offer;
    return;
  }
  buffer = Buffer(mailbox.pool_, size);
  data = buffer.bytes();
  link.hold(size);
}

Mailbox::Unexpected::~Unexpected() {
  if (!unfetched) link.release(size);
}

void Mailbox::Unexpected::on_done(Transfer&) {
  full = true;
  if (receive) mailbox.deliver(*this);
}

Transfer* Mailbox::find_posted(int peer, const Envelope& envelope) {
  if (envelope.sequence == 0) {
    return older_of(posted_tags_.find(peer, envelope.tag),
                    posted_tags_.find(kAnyRank, envelope.tag));
  }
  return posted_collectives_.find([&](const Transfer& receive) {
    return receive.peer == peer && receive.envelope.tag == envelope.tag &&
           receive.envelope.sequence == envelope.sequence;
  });
}

[[gnu::noinline]] Transfer* Mailbox::find_unexpected(const Message& receive) {
  if (senders_.empty()) return nullptr;
  const uint64_t sequence = receive.envelope.sequence;
  const uint32_t tag = receive.envelope.tag;
  if (receive.peer == kAnyRank) {
    Transfer* oldest = nullptr;
    for (const auto& [peer, sender] : senders_)
      oldest = older_of(oldest, unexpected_tags_.find(peer, tag));
    return oldest;
  }
  if (sequence == 0) return unexpected_tags_.find(receive.peer, tag);

  const auto sender = senders_.find(receive.peer);
  if (sender == senders_.end()) return nullptr;
  // A peer's messages are in the order of its calls, so the search ends at a later call's.
  Transfer* const found = sender->second.collectives.find([&](const Transfer& message) {
    return message.envelope.sequence > sequence ||
           (message.envelope.sequence == sequence && message.envelope.tag == tag);
  });
  return found && found->envelope.sequence == sequence ? found : nullptr;
}

bool Mailbox::bind(Transfer& receive, int peer, const Envelope& envelope, const Label& label,
                   size_t size) {
  receive.peer = peer;
  if (!agree(receive.envelope, *receive.label, envelope, label) ||
      (!receive.takes_any_size && receive.data.size() != size)) [[unlikely]] {
    listener_.on_mismatch(receive, {envelope, label}, size);
    return false;
  }
  if (receive.takes_any_size) receive.data = receive.owner->allocate(receive, size);
  return true;
}

Transfer* Mailbox::admit(Link& link, const Announcement& message) {
  const bool collective = message.envelope.sequence != 0;
  if (Transfer* const receive = find_posted(link.peer(), message.envelope)) [[likely]] {
    collective ? posted_collectives_.remove(*receive) : posted_tags_.remove(*receive);
    return bind(*receive, link.peer(), message.envelope, message.label, message.size) ? receive
                                                                                      : nullptr;
  }
  Unexpected& held = unexpected_.emplace_front(*this, link, message);
  held.position = unexpected_.begin();
  held.order = ++order_;
  Sender& sender = senders_[held.peer];
  sender.messages++;
  collective ? sender.collectives.push(held) : unexpected_tags_.push(held);
  return held.unfetched ? nullptr : &held;
}

bool Mailbox::post(Transfer& receive) {
  const bool collective = receive.envelope.sequence != 0;
  auto* const held = static_cast<Unexpected*>(find_unexpected(receive));
  if (!held) {
    receive.order = ++order_;
    collective ? posted_collectives_.push(receive) : posted_tags_.push(receive);
    return false;
  }

  if (!bind(receive, held->peer, held->envelope, held->own_label, held->size)) return true;
  const auto sender = senders_.find(held->peer);
  collective ? sender->second.collectives.remove(*held) : unexpected_tags_.remove(*held);
  if (--sender->second.messages == 0) senders_.erase(sender);
  if (held->unfetched) {
    held->link.fetch(*held->unfetched, receive);
    unexpected_.erase(held->position);
  } else {
    held->receive = &receive;
    if (held->full) deliver(*held);
  }
  return true;
}

void Mailbox::deliver(Unexpected& message) {
  Transfer& receive = *message.receive;
  copy_bytes(receive.data.data(), message.data);
  unexpected_.erase(message.position);
  receive.finish();
}

void Mailbox::clear() {
  posted_collectives_ = {};
  posted_tags_ = {};
  unexpected_tags_ = {};
  senders_.clear();
  unexpected_.clear();
}

}  // namespace rankwise
