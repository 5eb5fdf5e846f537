#include "group/context.h"

#include "group/group.h"

namespace rankwise {

int Context::rank() const { return group_->rank(); }

int Context::size() const { return static_cast<int>(group_->members().size()); }

Topology& Context::topology() const { return group_->topology(); }

Buffer Context::scratch(size_t bytes) const { return Buffer(group_->runtime().buffers, bytes); }

void Context::hold_back_later_calls(bool hold) { group_->hold_back_point_to_point(hold); }

bool Context::checks_jobs() const { return group_->data_plane()->checks_calls(); }

void Context::report_lengths(int peer, uint64_t expected, uint64_t sent) {
  group_->report_lengths(operation_.signature(), group_->members()[peer], expected, sent);
}

void Context::expect(int peer) const {
  if (!group_->runtime().caller_spins || peer == kAnyRank) return;
  const int member = group_->members()[peer];
  if (!group_->holds_from(member)) group_->link_to(member).poll_briefly();
}

void Context::schedule(std::coroutine_handle<> coroutine) {
  group_->runtime().ready.push_back({coroutine, group_, &operation_});
}

bool Context::is_pause_due(size_t bytes) {
  size_t& work = group_->runtime().bytes_since_pause;
  work = work + bytes < tuning::kCopySliceBytes ? work + bytes : 0;
  return work == 0 && bytes > 0;
}

bool Context::finish() {
  if (!last_batch_.done()) last_batch_.waiter_ = std::noop_coroutine();
  return last_batch_.done();
}

Context::Slot& Context::acquire(Batch& batch, const Message& message, Link* link, View* view) {
  void* const memory = group_->runtime().objects.take(sizeof(Slot));
  Slot* const slot = new (memory) Slot{{message, &batch}, link, view, slots_, &slots_};
  if (slots_) slots_->earlier = &slot->later;
  slots_ = slot;
  batch.unfinished_++;
  if (link) link->awaited++;
  return *slot;
}

void Context::release(Slot& slot) {
  if (slot.link) slot.link->awaited--;
  *slot.earlier = slot.later;
  if (slot.later) slot.later->earlier = slot.earlier;
  group_->runtime().objects.give(&slot, sizeof slot);
}

void Context::reset() {
  while (slots_) release(*slots_);
  last_batch_.unfinished_ = 0;
  last_batch_.waiter_ = {};
}

bool Context::involves(int peer) const {
  const Slot* slot = slots_;
  while (slot && slot->peer != peer) slot = slot->later;
  return slot;
}

Transfer* Context::sole_transfer() const { return slots_; }

std::vector<const View*> Context::unfinished_views() const {
  std::vector<const View*> views;
  for (const Slot* slot = slots_; slot; slot = slot->later) {
    if (slot->view) views.push_back(slot->view);
  }
  return views;
}

void Context::add_awaited(std::vector<int>& peers) const {
  for (const Slot* slot = slots_; slot; slot = slot->later) {
    const bool is_repeat = !peers.empty() && peers.back() == slot->peer;
    if (static_cast<Batch*>(slot->owner)->waiter_ && !is_repeat) peers.push_back(slot->peer);
  }
}

ObjectPool& frames_of(Context& context) { return context.group_->runtime().objects; }

void abandon(Context& context) noexcept { context.group_->abandon(); }

// Only an exception gets here with transfers unfinished, and their memory is about to go.
Batch::~Batch() {
  if (unfinished_ > 0) context_.group_->halt();
}

Message Batch::message_for(int peer, Bytes data, uint32_t tag) const {
  const Operation& operation = context_.operation_;
  Message message{operation.envelope, operation.call().group, &operation.label(), data};
  message.envelope.tag = tag;
  message.peer = context_.group_->world_rank_of(peer);
  return message;
}

[[gnu::flatten]] void Batch::send(int to, ConstBytes data, uint32_t step) {
  send(message_for(to, {const_cast<std::byte*>(data.data()), data.size()}, step), nullptr);
}

[[gnu::flatten]] void Batch::receive(int from, Bytes data, uint32_t step, Reducer* reducer) {
  Message message = message_for(from, data, step);
  message.reducer = reducer;
  receive(message, nullptr);
}

[[gnu::flatten]] void Batch::post(View& view) {
  const bool sending = view.access == RANKWISE_READ;
  Message message = message_for(view.peer, view.bytes(), view.tag);
  if (!has(message.envelope.method, kObjects | kMayGiveUp)) [[likely]] {
    message.envelope.method = sending ? Method::kSend : Method::kRecv;
    message.envelope.dtype = DType{view.dtype};
    message.envelope.count = view.count;
  } else {
    if (message.envelope.sequence != 0) message.envelope.tag = 0;
    message.takes_any_size = !sending;
    if (context_.operation_.may_give_up()) {
      message.label = &kAnyLabel;
      // With no link, which would be polled as an awaited one for as long as the call is idle.
      return post_receive(message, nullptr, &view);
    }
  }
  sending ? send(message, &view) : receive(message, &view);
}

void Batch::post_header(const View& view) {
  const bool sending = view.access == RANKWISE_READ;
  Message message = message_for(view.peer, {}, kJobTag);
  if (context_.checks_jobs()) {
    message.envelope.dtype = DType{view.dtype};
    message.envelope.count = view.count;
  } else {
    message.envelope = {.tag = kJobTag};
    message.label = &kNoLabel;
  }
  message.envelope.method = sending ? Method::kSend : Method::kRecv;
  sending ? send(message, nullptr) : receive(message, nullptr);
}

void Batch::send(const Message& message, View* view) {
  Group& group = *context_.group_;
  Link& link = group.link_to(message.peer);
  if (!group.may_send(message) || !link.try_send(message)) post_send(message, link, view);
}

void Batch::receive(const Message& message, View* view) {
  Group& group = *context_.group_;
  Link* const link = message.peer == kAnyRank ? nullptr : &group.link_to(message.peer);
  if (!link || !group.may_receive(message) || !link->try_receive(message))
    post_receive(message, link, view);
}

[[gnu::noinline]] void Batch::post_send(const Message& message, Link& link, View* view) {
  context_.group_->send(context_.acquire(*this, message, &link, view), link);
}

[[gnu::noinline]] void Batch::post_receive(const Message& message, Link* link, View* view) {
  context_.group_->receive(context_.acquire(*this, message, link, view));
}

Bytes Batch::allocate(Transfer& transfer, size_t size) {
  View& view = *static_cast<Context::Slot&>(transfer).view;
  auto& objects = context_.operation_.objects;
  view.data = objects.emplace_front(std::make_unique_for_overwrite<std::byte[]>(size)).get();
  view.count = size / view.width();
  view.access |= RANKWISE_ALLOCATED;
  return {view.first(), size};
}

void Batch::on_done(Transfer& transfer) {
  auto& slot = static_cast<Context::Slot&>(transfer);
  if (!slot.link) {
    View& view = *slot.view;
    view.peer = slot.peer == kAnyRank ? kAnyRank : context_.group_->rank_of(slot.peer);
    view.tag = slot.envelope.tag;
    if (slot.envelope.method == Method::kProbe) {
      view.dtype = static_cast<uint8_t>(slot.envelope.dtype);
      view.count = slot.envelope.count;
    }
  }
  context_.release(slot);
  count_down();
}

void Batch::count_down() {
  if (--unfinished_ == 0 && waiter_) context_.schedule(std::exchange(waiter_, {}));
}

}  // namespace rankwise
