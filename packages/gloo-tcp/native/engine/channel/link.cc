#include "engine/channel/link.h"

namespace rankwise {
namespace {

FrameHeader notice(FrameType type, GroupId group, uint64_t value) {
  return {.envelope = {.sequence = value}, .group = group, .type = type};
}

}  // namespace

bool Link::progress() {
  if (!transport_ || malformed_) return false;
  bool moved = backlogged() && flush();
  moved |= read_frame();
  if (!pulls_.empty()) moved |= pull_chunk();
  return moved;
}

void Link::wake_if_asked() {
  if (transport_->take_wake_request()) listener_.wake(*this);
}

void Link::forget(GroupId group) {
  const auto ours = [group](const Transfer* transfer) {
    return transfer && transfer->group == group;
  };
  const auto queued = [&](const auto& entry) { return ours(entry.transfer); };
  const auto keyed = [&](const auto& entry) { return ours(entry.second); };
  std::erase_if(queue_, queued);
  std::erase_if(streams_, queued);
  std::erase_if(pulls_, queued);
  std::erase_if(accepted_, keyed);
  if (std::erase_if(offered_, keyed) > 0 && transport_) transport_->recall_loans();
  if (ours(writing_)) {
    writer_.detach();
    writing_ = nullptr;
  }
  if (ours(reading_)) {
    reader_.drop();
    reading_ = nullptr;
  }
}

// Sending.

void Link::send(Transfer& transfer) {
  if (transport_ && !backlogged()) {
    begin_message(transfer);
  } else {
    queue_.push_back({{}, &transfer});
  }
  flush();
}

void Link::notify(FrameType type, GroupId group, uint64_t value) {
  nudge_ |= type == FrameType::kLeave;
  queue_.push_back({notice(type, group, value), nullptr});
  flush();
}

bool Link::flush() {
  if (!transport_) return false;
  bool moved = false;
  // A chunk starts only when there is nothing else to send, and only one per flush.
  if (!writer_.busy() && queue_.empty() && !streams_.empty()) begin_chunk();
  while (writer_.busy() || begin_next_frame()) {
    moved |= writer_.write(*transport_);
    if (writer_.busy()) break;
    Transfer* const transfer = std::exchange(writing_, nullptr);
    if (transfer && transfer->moved == transfer->data.size()) transfer->finish();
  }
  if (moved) wake_if_asked();
  return moved;
}

bool Link::begin_next_frame() {
  if (queue_.empty()) return false;
  const Queued next = queue_.front();
  queue_.pop_front();
  if (next.transfer) {
    begin_message(*next.transfer);
  } else {
    writer_.begin(next.header, {}, {});
  }
  return true;
}

void Link::begin_message(Transfer& transfer) {
  FrameHeader header{.envelope = transfer.envelope, .group = transfer.group};
  const size_t size = transfer.data.size();
  if (size <= tuning::kEagerBytes && cost(size) <= credit_) {
    credit_ -= cost(size);
    transfer.moved = size;
    writing_ = &transfer;
    return writer_.begin(header, transfer.label, transfer.data);
  }
  const Offer offer{++offers_made_, size, reinterpret_cast<uint64_t>(transfer.data.data()),
                    transport_->lending_epoch()};
  offered_.emplace(offer.id, &transfer);
  nudge_ |= size <= tuning::kEagerBytes;
  header.type = FrameType::kOffer;
  writer_.begin(header, transfer.label, {}, &offer);
}

// Streams take turns, so that a short one is not stuck behind a long one.
void Link::begin_chunk() {
  const Large stream = streams_.front();
  streams_.pop_front();
  Transfer& transfer = *stream.transfer;
  const ConstBytes chunk = slice(transfer.data, transfer.moved, tuning::kChunkBytes);
  transfer.moved += chunk.size();
  if (transfer.moved < transfer.data.size()) streams_.push_back(stream);
  writing_ = &transfer;
  writer_.begin(notice(FrameType::kChunk, transfer.group, stream.offer.id), {}, chunk);
}

void Link::on_answer(const FrameHeader& header) {
  const auto entry = offered_.extract(header.value());
  if (!entry) return;  // Its group has failed since.
  if (header.type == FrameType::kPulled) return entry.mapped()->finish();
  streams_.push_back({{.id = entry.key()}, entry.mapped()});
}

// Receiving.

bool Link::read_frame() {
  using Step = FrameReader::Step;
  Step step = reader_.read(*transport_);
  if (step == Step::kNothing) return false;
  if (step == Step::kHead) {
    on_head(reader_.head());
    step = reader_.read(*transport_);
  }
  if (step == Step::kEnd) on_end(reader_.head().header);
  if (step == Step::kMalformed) malformed_ = true;
  wake_if_asked();
  return true;
}

void Link::on_head(const FrameHead& head) {
  const FrameHeader& header = head.header;
  switch (header.type) {
    case FrameType::kMessage:
      credit_owed_ += cost(header.payload_size);
      reading_ = listener_.on_message(
          *this, {header.group, header.envelope, head.label(), header.payload_size, {}});
      if (reading_) reader_.land(reading_->data.data());
      return;
    case FrameType::kOffer: {
      const Offer offer = head.offer();
      Transfer* const transfer = listener_.on_message(
          *this, {header.group, header.envelope, head.label(), offer.size, offer});
      if (transfer) fetch(offer, *transfer);
      return;
    }
    case FrameType::kChunk:
      return on_chunk_head(header);
    case FrameType::kAccept:
    case FrameType::kPulled:
      return on_answer(header);
    case FrameType::kCredit:
      credit_ += header.value();
      return;
    case FrameType::kLeave:
      return listener_.on_leave(*this, header.group, header.value());
    case FrameType::kDelivered:
      return listener_.on_delivered(*this, header.group, header.value() != 0);
  }
}

void Link::on_chunk_head(const FrameHeader& header) {
  const auto entry = accepted_.find(header.value());
  if (entry == accepted_.end()) return;
  Transfer& transfer = *entry->second;
  if (header.payload_size > transfer.data.size() - transfer.moved) {
    malformed_ = true;
    return;
  }
  reading_ = &transfer;
  reader_.land(transfer.data.data() + transfer.moved);
}

void Link::on_end(const FrameHeader& header) {
  if (Transfer* const transfer = std::exchange(reading_, nullptr)) {
    transfer->moved += header.payload_size;
    if (transfer->moved == transfer->data.size()) {
      if (header.type == FrameType::kChunk) accepted_.erase(header.value());
      transfer->finish();
    }
  }
  return_credit();
}

void Link::fetch(const Offer& offer, Transfer& transfer) { pulls_.push_back({offer, &transfer}); }

bool Link::pull_chunk() {
  const Large pull = pulls_.front();
  pulls_.pop_front();
  Transfer& transfer = *pull.transfer;
  const Bytes chunk = slice(transfer.data, transfer.moved, tuning::kChunkBytes);
  if (!transport_->pull(pull.offer.address + transfer.moved, pull.offer.epoch, chunk)) {
    transfer.moved = 0;
    accepted_.emplace(pull.offer.id, &transfer);
    notify(FrameType::kAccept, transfer.group, pull.offer.id);
    return true;
  }
  transfer.moved += chunk.size();
  if (transfer.moved < transfer.data.size()) {
    pulls_.push_back(pull);
  } else {
    notify(FrameType::kPulled, transfer.group, pull.offer.id);
    transfer.finish();
  }
  return true;
}

void Link::release(size_t size) {
  held_ -= cost(size);
  return_credit();
}

void Link::return_credit() {
  if (credit_owed_ < held_ + tuning::kEagerCredit / 4) return;
  notify(FrameType::kCredit, 0, std::exchange(credit_owed_, held_) - held_);
}

}  // namespace rankwise
