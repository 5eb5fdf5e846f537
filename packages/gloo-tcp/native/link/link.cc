#include "link/link.h"

#include "link/signature.h"

namespace rankwise {
namespace {

FrameHeader header_of(FrameType type, GroupId group, uint64_t value, uint64_t count = 0) {
  return {.envelope = {.sequence = value, .count = count}, .group = group, .type = type};
}

FrameHeader header_of(const Message& message) {
  return {
      .envelope = message.envelope, .group = message.group, .label_slot = message.label->slot()};
}

}  // namespace

bool Link::progress() {
  if (!transport_ || malformed_) return false;
  bool moved = backlogged() && flush();
  if (!written_.empty()) moved |= finish_sent();
  if (!rings_ || rings_->in.has_bytes()) moved |= read_frame();
  if (!pulls_.empty()) moved |= pull_chunk();
  return moved;
}

void Link::wake_if_asked() {
  if (rings_ && rings_->take_wake_request()) [[unlikely]]
    listener_.wake(*this);
}

void Link::forget(GroupId group) {
  const auto ours = [group](const Transfer* transfer) {
    return transfer && transfer->group == group;
  };
  const auto queued = [&](const auto& entry) { return ours(entry.transfer); };
  const auto keyed = [&](const auto& entry) { return ours(entry.second); };
  std::erase_if(queue_, queued);
  std::erase_if(written_, queued);
  std::erase_if(streams_, queued);
  std::erase_if(pulls_, queued);
  std::erase_if(accepted_, [&](const auto& entry) { return queued(entry.second); });
  if (std::erase_if(offered_, keyed) > 0 && transport_) transport_->end_exposure();
  if (ours(writing_)) {
    writer_.detach();
    writing_ = nullptr;
  }
  if (ours(reader_.destination())) reader_.set_destination(nullptr);
}

// Messages that are still held keep their count in `held_`, and offers' ids are never used again.
void Link::restart() {
  writer_ = {};
  reader_ = {};
  queue_.clear();
  credit_spent_ = credit_owed_ = 0;
  labels_sent_ = {};
}

// Sending.

bool Link::try_send(const Message& message) {
  const size_t size = message.data.size();
  FrameHeader header = header_of(message);
  header.payload_size = static_cast<uint32_t>(size);
  if (!rings_ || size > tuning::kRingStepBytes || backlogged() ||
      labels_sent_[header.label_slot] != message.label->hash() || !has_credit(size) ||
      !rings_->out.write_whole(header, message.data)) {
    return false;
  }
  credit_spent_ += cost(size);
  messages_sent++;
  wake_if_asked();
  return true;
}

void Link::send(Transfer& transfer) {
  if (transport_ && !backlogged()) {
    begin_message(transfer);
  } else {
    queue_.push_back({{}, &transfer});
  }
  flush();
}

void Link::notify(FrameType type, GroupId group, uint64_t value, uint64_t count) {
  needs_wake_ |= type == FrameType::kLeave;
  queue_.push_back({header_of(type, group, value, count), nullptr});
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
    if (transfer && transfer->moved == transfer->data.size()) finish_once_sent(*transfer);
  }
  if (moved) wake_if_asked();
  return moved;
}

// A call must not end while its data still needs this rank, which may go on to compute, or exit.
void Link::finish_once_sent(Transfer& transfer) {
  const uint64_t mark = transport_->mark();
  mark == 0 && written_.empty() ? transfer.finish() : written_.push_back({&transfer, mark});
}

bool Link::finish_sent() {
  bool moved = false;
  for (; !written_.empty() && transport_->has_sent(written_.front().mark); moved = true) {
    Transfer* const transfer = written_.front().transfer;
    written_.pop_front();
    transfer->finish();
  }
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
  FrameHeader header = header_of(transfer);
  const std::string_view label = text_to_send(*transfer.label);
  const size_t size = transfer.data.size();
  messages_sent++;
  const bool small = size <= tuning::kEagerBytes;
  // A job's header never waits for credit, since its data plane decides when the send does.
  const bool eager = small && (has_credit(size) || transfer.envelope.tag == kJobTag);
  // A small offer spends credit too, since the receiver may fetch it at once and buffer it.
  if (small) credit_spent_ += cost(size);
  if (eager) {
    transfer.moved = size;
    writing_ = &transfer;
    return writer_.begin(header, label, transfer.data);
  }
  const Offer offer{++offers_sent, size, reinterpret_cast<uint64_t>(transfer.data.data()),
                    transport_->exposure_epoch()};
  offered_.emplace(offer.id, &transfer);
  needs_wake_ |= small;
  header.type = FrameType::kOffer;
  writer_.begin(header, label, {}, &offer);
}

std::string_view Link::text_to_send(const Label& label) {
  const bool known = std::exchange(labels_sent_[label.slot()], label.hash()) == label.hash();
  return known ? std::string_view() : label.text();
}

bool Link::has_credit(size_t size) {
  const auto enough = [&] { return credit_spent_ + cost(size) <= tuning::kEagerCredit; };
  // A rank that only sends may have credit frames that it has not yet read.
  if (!enough()) collect_credit();
  return enough();
}

[[gnu::noinline]] void Link::collect_credit() {
  if (!rings_ || !reader_.between_frames()) return;
  FrameHeader next;
  for (ConstBytes body; rings_->in.peek_whole(next, body);) {
    if (next.type != FrameType::kCredit) return;
    credit_spent_ -= next.value();
    rings_->in.consume(sizeof next);
  }
}

// Streams take turns, so that a short one is not stuck behind a long one.
void Link::begin_chunk() {
  const OfferedTransfer stream = streams_.front();
  streams_.pop_front();
  Transfer& transfer = *stream.transfer;
  const ConstBytes chunk = slice(transfer.data, transfer.moved, tuning::kChunkBytes);
  transfer.moved += chunk.size();
  if (transfer.moved < transfer.data.size()) streams_.push_back(stream);
  writing_ = &transfer;
  writer_.begin(header_of(FrameType::kChunk, transfer.group, stream.offer.id), {}, chunk);
}

void Link::on_answer(const FrameHeader& header) {
  const auto entry = offered_.extract(header.value());
  if (!entry) return;  // The offer was dropped when its group failed.
  if (header.type == FrameType::kPulled) return entry.mapped()->finish();
  streams_.push_back({{.id = entry.key()}, entry.mapped()});
}

// Receiving.

void Link::poll_briefly() {
  if (!rings_ || backlogged()) return;
  for (int polls = 0; polls < tuning::kBriefPolls && !rings_->in.has_bytes(); polls++)
    platform::cpu_relax();
}

bool Link::try_receive(const Message& message) {
  if (!rings_ || malformed_ || !reader_.between_frames() || message.takes_any_size) return false;
  FrameHeader header;
  ConstBytes payload;
  if (!rings_->in.peek_whole(header, payload)) return false;
  // Anything unusual, a mismatch included, is left for `read_frame` and the mailbox.
  const size_t size = message.data.size();
  const Envelope &own = message.envelope, &sent = header.envelope;
  if (header.type != FrameType::kMessage || header.label_size != 0 || header.payload_size != size ||
      payload.size() != size || header.group != message.group || sent.sequence != own.sequence ||
      sent.tag != own.tag || is_object(sent) ||
      !agree(own, *message.label, sent, labels_received_[header.label_slot])) {
    return false;
  }
  message.fill(0, payload);
  rings_->in.consume(sizeof header + size);
  credit_owed_ += cost(size);
  return_credit();
  wake_if_asked();
  return true;
}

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

Transfer* Link::announce(const FrameHead& head, size_t size, const Offer* offer) {
  const FrameHeader& header = head.header;
  Label& label = labels_received_[header.label_slot];
  if (header.label_size > 0) label = Label(head.label());
  return listener_.on_message(*this, {header.group, header.envelope, label, size, offer});
}

void Link::on_head(const FrameHead& head) {
  const FrameHeader& header = head.header;
  switch (header.type) {
    case FrameType::kMessage:
      credit_owed_ += cost(header.payload_size);
      return reader_.set_destination(announce(head, header.payload_size, nullptr));
    case FrameType::kOffer: {
      const Offer offer = head.offer();
      if (offer.size <= tuning::kEagerBytes) credit_owed_ += cost(offer.size);
      if (Transfer* const transfer = announce(head, offer.size, &offer)) fetch(offer, *transfer);
      return;
    }
    case FrameType::kChunk:
      return on_chunk_head(header);
    case FrameType::kAccept:
    case FrameType::kPulled:
      return on_answer(header);
    case FrameType::kCredit:
      credit_spent_ -= header.value();
      return;
    case FrameType::kLeave:
      return listener_.on_leave(*this, header.group, header.value(), header.envelope.count);
    case FrameType::kDelivered:
      return listener_.on_delivered(*this, header.group, header.value() != 0);
  }
}

void Link::on_chunk_head(const FrameHeader& header) {
  const auto entry = accepted_.find(header.value());
  if (entry == accepted_.end()) return;
  Transfer& transfer = *entry->second.transfer;
  if (header.payload_size > transfer.data.size() - transfer.moved) {
    malformed_ = true;
    return;
  }
  reader_.set_destination(&transfer);
}

void Link::on_end(const FrameHeader& header) {
  Transfer* const transfer = reader_.destination();
  reader_.set_destination(nullptr);
  if (transfer && transfer->moved == transfer->data.size()) {
    if (header.type == FrameType::kChunk) {
      const Time since = accepted_.extract(header.value()).mapped().since;
      offers_streamed++;
      routes_.record(transfer->moved, Route::kStream, Clock::now() - since);
    }
    transfer->finish();
  }
  return_credit();
}

void Link::fetch(const Offer& offer, Transfer& transfer) {
  const OfferedTransfer fetch{offer, &transfer, Clock::now()};
  // A small offer means that its sender was out of credit. It is always pulled, because streaming
  // would wait for a sender that may be busy outside its engine.
  const bool small = offer.size <= tuning::kEagerBytes;
  if (rings_ && (small || routes_.choose(offer.size) == Route::kPull)) {
    pulls_.push_back(fetch);
  } else {
    accept(fetch);
  }
}

void Link::accept(const OfferedTransfer& fetch) {
  fetch.transfer->moved = 0;
  accepted_.emplace(fetch.offer.id, fetch);
  notify(FrameType::kAccept, fetch.transfer->group, fetch.offer.id);
}

bool Link::pull_chunk() {
  const OfferedTransfer pull = pulls_.front();
  pulls_.pop_front();
  Transfer& transfer = *pull.transfer;
  const Bytes chunk = slice(transfer.data, transfer.moved, tuning::kChunkBytes);
  if (!transport_->pull(pull.offer.address + transfer.moved, pull.offer.epoch, chunk)) {
    accept(pull);
    return true;
  }
  transfer.moved += chunk.size();
  if (transfer.moved < transfer.data.size()) {
    pulls_.push_back(pull);
  } else {
    offers_pulled++;
    routes_.record(transfer.moved, Route::kPull, Clock::now() - pull.since);
    notify(FrameType::kPulled, transfer.group, pull.offer.id);
    transfer.finish();
  }
  return true;
}

void Link::release(size_t size) {
  held_ -= cost(size);
  return_credit();
}

[[gnu::noinline]] void Link::send_credit() {
  notify(FrameType::kCredit, 0, std::exchange(credit_owed_, held_) - held_);
}

}  // namespace rankwise
