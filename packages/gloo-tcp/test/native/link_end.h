// One end of a link, with a mailbox but no engine, over rings that lie in this process's heap.
#pragma once

#include <list>

#include "link/mailbox.h"
#include "scenarios.h"

namespace rankwise::test {

struct HeapRing {
  RingWriter writer() { return {*cells, {bulk.get(), kBytes}}; }
  RingReader reader() { return {*cells, {bulk.get(), kBytes}}; }

  static constexpr size_t kBytes = 64 * tuning::KiB;
  std::unique_ptr<Ring> cells = std::make_unique<Ring>();
  std::unique_ptr<std::byte[]> bulk{new std::byte[kBytes]};
};

class HeapTransport final : public Transport {
 public:
  /// Unless `in_place`, the link takes it for a socket.
  HeapTransport(HeapRing& out, HeapRing& in, bool in_place)
      : rings_{out.writer(), in.reader(), asleep_}, in_place_(in_place) {}

  Medium medium() const override { return in_place_ ? Medium::kSharedMemory : Medium::kTcp; }
  size_t write(ConstBytes head, ConstBytes body) override { return rings_.out.write(head, body); }
  size_t read(Bytes into) override {
    return rings_.in.read(into.size(), [&](ConstBytes run) { pour(run, into); });
  }
  Rings* rings() override { return in_place_ ? &rings_ : nullptr; }
  bool cheap_to_poll() const override { return true; }
  bool watch(Poller&, bool) override { return false; }

 private:
  std::atomic<bool> asleep_{false};
  Rings rings_;
  const bool in_place_;
};

/// A message is one byte over and over, and its memory is freed the moment that it is done.
class LinkEnd final : LinkListener, MailboxListener, TransferOwner {
 public:
  static constexpr GroupId kGroup = 1;

  LinkEnd(HeapRing& out, HeapRing& in, bool in_place) {
    link.attach(std::make_unique<HeapTransport>(out, in, in_place));
  }

  /// As a batch does: straight through the ring if that can be done, and else as a transfer.
  void send(size_t size, uint32_t tag) {
    Owned& message = add(size, tag, true);
    link.try_send(message) ? message.finish() : link.send(message);
  }
  void receive(size_t size, uint32_t tag) {
    if (halted_) return;
    Owned& message = add(size, tag, false);
    if (mailbox_.is_next_in_line(message) && link.try_receive(message)) return message.finish();
    mailbox_.post(message);
  }
  /// As a group does when it fails.
  void halt() {
    halted_ = true;
    link.forget(kGroup);
    mailbox_.clear();
    pending_.clear();
  }
  bool idle() const { return pending_.empty(); }

  Link link{0, *this};
  size_t sent = 0, received = 0, garbled = 0;

 private:
  struct Owned : Transfer {
    std::string memory;
    bool sending;
  };

  static std::string content(size_t size, uint32_t tag) {
    return std::string(size, static_cast<char>(tag + 1));
  }

  Owned& add(size_t size, uint32_t tag, bool sending) {
    Owned& message = pending_.emplace_back();
    message.owner = this;
    message.group = kGroup;
    message.envelope.tag = tag;
    message.memory = content(size, sending ? tag : tag + 1);
    message.data = std::as_writable_bytes(std::span(message.memory));
    message.sending = sending;
    return message;
  }

  void on_done(Transfer& transfer) override {
    const auto message = std::ranges::find_if(pending_, [&](auto& m) { return &m == &transfer; });
    check(message != pending_.end(), "a transfer finishes once");
    (message->sending ? sent : received)++;
    garbled += message->memory != content(message->memory.size(), message->envelope.tag);
    pending_.erase(message);
  }

  Transfer* on_message(Link&, const Announcement& message) override {
    describe({message.envelope, message.label});
    return halted_ || message.group != kGroup ? nullptr : mailbox_.admit(link, message);
  }
  void on_mismatch(const Transfer&, const Signature&, size_t) override { halt(); }
  void on_too_large(const Transfer&, size_t) override { halt(); }
  void on_leave(Link&, GroupId, uint64_t, uint64_t) override {}
  void on_delivered(Link&, GroupId, bool) override {}
  void wake(Link&) override {}

  BufferPool pool_;
  Mailbox mailbox_{pool_, /*max_object_bytes=*/0, *this};
  std::list<Owned> pending_;
  bool halted_ = false;
};

}  // namespace rankwise::test
