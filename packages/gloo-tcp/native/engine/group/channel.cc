#include "engine/group/channel.h"

#include "engine/group/group.h"

namespace rankwise {

void Channel::bind(Group& group) {
  group_ = &group;
  rank_ = group.rank();
  size_ = static_cast<int>(group.members().size());
}

Topology& Channel::topology() const { return group_->topology(); }

Buffer Channel::scratch(size_t bytes) const { return Buffer(group_->runtime().buffers, bytes); }

void Channel::schedule(std::coroutine_handle<> coroutine) {
  group_->runtime().ready.push_back({coroutine, group_, &operation_});
}

Channel::Slot& Channel::acquire(Batch& batch, int peer, Bytes data, uint32_t tag) {
  if (free_.empty()) free_.push_back(slots_.emplace_back(std::make_unique<Slot>()).get());
  Slot& slot = *free_.back();
  free_.pop_back();
  slot.owner = slot.batch = &batch;
  batch.unfinished_++;
  slot.group = group_->id();
  slot.peer = peer == kAnyRank ? kAnyRank : group_->members()[peer];
  slot.envelope = operation_.envelope;
  slot.envelope.tag = tag;
  slot.label = operation_.call.label;
  slot.data = data;
  slot.moved = 0;
  slot.growable = nullptr;
  slot.absorber = nullptr;
  slot.sender = nullptr;
  if (peer != kAnyRank) {
    slot.link = &group_->runtime().network.peer(slot.peer).link;
    slot.link->awaited++;
  }
  return slot;
}

void Channel::release(Slot& slot) {
  if (slot.link) std::exchange(slot.link, nullptr)->awaited--;
  slot.batch = nullptr;
  free_.push_back(&slot);
}

void Channel::reset() {
  for (const auto& slot : slots_) {
    if (slot->batch) release(*slot);
  }
}

bool Channel::involves(int peer) const {
  return std::ranges::any_of(
      slots_, [peer](const auto& slot) { return slot->batch && slot->peer == peer; });
}

void Channel::add_awaited(std::vector<int>& peers) const {
  for (const auto& slot : slots_) {
    if (slot->batch && slot->batch->waiter_) peers.push_back(slot->peer);
  }
}

void abandon(Channel& channel) noexcept { channel.group_->abandon(); }

// Only an exception gets here with transfers unfinished, and their memory is about to go.
Batch::~Batch() {
  if (unfinished_ > 0) channel_.group_->halt();
}

void Batch::send(int to, ConstBytes data, uint32_t step) {
  if (channel_.sent_ahead > 0) {
    channel_.sent_ahead--;
    return;
  }
  const Bytes read_only(const_cast<std::byte*>(data.data()), data.size());
  Channel::Slot& slot = channel_.acquire(*this, to, read_only, step);
  channel_.group_->send(slot, *slot.link);
}

void Batch::receive(int from, Bytes data, uint32_t step, Absorber* absorber) {
  Channel::Slot& slot = channel_.acquire(*this, from, data, step);
  slot.absorber = absorber;
  channel_.group_->receive(slot);
}

void Batch::post(Parcel& parcel, Bytes data) {
  const bool object = carries_objects(channel_.operation_.call.method);
  Channel::Slot& slot =
      channel_.acquire(*this, parcel.peer, data, object ? kObjectTag : parcel.tag);
  if (!object) {
    slot.envelope.method = parcel.sending ? Method::kSend : Method::kRecv;
    slot.envelope.dtype = parcel.view.dtype;
    slot.envelope.count = parcel.view.count;
  }
  if (parcel.sending) return channel_.group_->send(slot, *slot.link);
  if (object) slot.growable = &parcel.object;
  if (parcel.peer == kAnyRank) slot.sender = &parcel.peer;
  channel_.group_->receive(slot);
}

void Batch::on_done(Transfer& transfer) {
  auto& slot = static_cast<Channel::Slot&>(transfer);
  if (slot.sender) *slot.sender = channel_.group_->rank_of(slot.peer);
  channel_.release(slot);
  if (--unfinished_ == 0 && waiter_) channel_.schedule(std::exchange(waiter_, {}));
}

}  // namespace rankwise
