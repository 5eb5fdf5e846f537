#include "link/mailbox.h"

namespace rankwise {
namespace {

Transfer* older_of(Transfer* one, Transfer* other) {
  return !one || (other && other->order < one->order) ? other : one;
}

/// The oldest receive that a message from `peer` with `tag` matches.
Transfer* find_receive(TagTable& receives, int peer, uint32_t tag, bool may_take_any_tag) {
  if (receives.empty()) return nullptr;
  const auto with_tag = [&](uint32_t each) {
    return older_of(receives.find(peer, each), receives.find(kAnyRank, each));
  };
  return may_take_any_tag ? older_of(with_tag(tag), with_tag(kAnyTag)) : with_tag(tag);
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

Mailbox::Kind Mailbox::kind_of(const Envelope& envelope) {
  if (envelope.sequence != 0 || envelope.tag >= kUserTags) return kOther;
  return is_object(envelope) ? kObject : kTensor;
}

TagTable& Mailbox::table_of(const Transfer& receive) {
  const Envelope& envelope = receive.envelope;
  return envelope.method == Method::kProbe ? probes_ : posted_tags_[is_object(envelope)];
}

Transfer* Mailbox::find_posted(int peer, const Envelope& envelope) {
  if (envelope.sequence == 0)
    return find_receive(posted_tags_[is_object(envelope)], peer, envelope.tag, is_object(envelope));
  return posted_collectives_.find([&](const Transfer& receive) {
    return receive.peer == peer && receive.envelope.tag == envelope.tag &&
           receive.envelope.sequence == envelope.sequence;
  });
}

Transfer* Mailbox::find_oldest(int peer, Kind kind, uint32_t tag) {
  if (peer == kAnyRank) {
    Transfer* oldest = nullptr;
    for (const auto& [each, sender] : senders_)
      oldest = older_of(oldest, find_oldest(each, kind, tag));
    return oldest;
  }
  if (tag != kAnyTag) return unexpected_tags_[kind].find(peer, tag);
  const auto sender = senders_.find(peer);
  if (sender == senders_.end() || sender->second.by_kind[kind].empty()) return nullptr;
  return &sender->second.by_kind[kind].front();
}

const Message* Mailbox::find_any(int peer) {
  return older_of(find_oldest(peer, kTensor, kAnyTag), find_oldest(peer, kObject, kAnyTag));
}

// A sender that awaits its send has sent nothing since, so only its latest are looked at.
const Message* Mailbox::find_blocked() {
  for (const auto& [peer, sender] : senders_) {
    for (const Kind kind : {kTensor, kObject}) {
      const std::list<Unexpected>& waiting = sender.by_kind[kind];
      if (!waiting.empty() && waiting.back().unfetched) return &waiting.back();
    }
    if (const Message* header = unexpected_tags_[kTensor].find(peer, kJobTag)) return header;
  }
  return nullptr;
}

[[gnu::noinline]] Transfer* Mailbox::find_unexpected(const Message& receive) {
  if (senders_.empty()) return nullptr;
  const uint64_t sequence = receive.envelope.sequence;
  const uint32_t tag = receive.envelope.tag;
  if (sequence == 0)
    return find_oldest(receive.peer, is_object(receive.envelope) ? kObject : kTensor, tag);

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
  if (!receive.takes_any_size) return true;
  if (size > max_object_bytes_) {
    listener_.on_too_large(receive, size);
    return false;
  }
  receive.envelope.tag = envelope.tag;
  receive.data = receive.owner->allocate(receive, size);
  return true;
}

void Mailbox::show(const Unexpected& message, Transfer& probe) {
  probe.peer = message.peer;
  probe.envelope.tag = message.envelope.tag;
  probe.envelope.dtype = message.envelope.dtype;
  probe.envelope.count = message.size / width_of(message.envelope.dtype);
  probe.finish();
}

Transfer* Mailbox::admit(Link& link, const Announcement& message) {
  const Envelope& envelope = message.envelope;
  const bool collective = envelope.sequence != 0;
  const int peer = link.peer();
  if (Transfer* const receive = find_posted(peer, envelope)) [[likely]] {
    collective ? posted_collectives_.remove(*receive) : void(withdraw(*receive));
    return bind(*receive, peer, envelope, message.label, message.size) ? receive : nullptr;
  }
  const Kind kind = kind_of(envelope);
  Sender& sender = senders_[peer];
  Unexpected& held = sender.by_kind[kind].emplace_back(*this, link, message);
  held.position = std::prev(sender.by_kind[kind].end());
  held.order = ++order_;
  sender.messages++;
  collective ? sender.collectives.push(held) : unexpected_tags_[is_object(envelope)].push(held);
  if (kind == kTensor) {
    while (Transfer* const probe = find_receive(probes_, peer, envelope.tag, true)) {
      withdraw(*probe);
      show(held, *probe);
    }
  }
  return held.unfetched ? nullptr : &held;
}

bool Mailbox::post(Transfer& receive) {
  const bool collective = receive.envelope.sequence != 0;
  auto* const held = static_cast<Unexpected*>(find_unexpected(receive));
  if (!held) {
    receive.order = ++order_;
    receive.is_posted = !collective;
    collective ? posted_collectives_.push(receive) : table_of(receive).push(receive);
    return false;
  }
  if (receive.envelope.method == Method::kProbe) {
    show(*held, receive);
    return true;
  }

  if (!bind(receive, held->peer, held->envelope, held->own_label, held->size)) return true;
  const auto sender = senders_.find(held->peer);
  collective ? sender->second.collectives.remove(*held)
             : unexpected_tags_[is_object(held->envelope)].remove(*held);
  matched_.splice(matched_.end(), sender->second.by_kind[kind_of(held->envelope)], held->position);
  if (--sender->second.messages == 0) senders_.erase(sender);
  if (held->unfetched) {
    held->link.fetch(*held->unfetched, receive);
    matched_.erase(held->position);
  } else {
    held->receive = &receive;
    if (held->full) deliver(*held);
  }
  return true;
}

bool Mailbox::withdraw(Transfer& receive) {
  if (!std::exchange(receive.is_posted, false)) return false;
  table_of(receive).remove(receive);
  return true;
}

void Mailbox::deliver(Unexpected& message) {
  Transfer& receive = *message.receive;
  copy_bytes(receive.data.data(), message.data);
  matched_.erase(message.position);
  receive.finish();
}

void Mailbox::clear() {
  posted_collectives_ = {};
  posted_tags_ = {};
  unexpected_tags_ = {};
  probes_ = {};
  senders_.clear();
  matched_.clear();
}

}  // namespace rankwise
