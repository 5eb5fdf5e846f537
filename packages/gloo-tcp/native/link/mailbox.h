// Matches one group's incoming messages with its receives, by sender, call and tag, in order.
#pragma once

#include <list>
#include <map>
#include <optional>

#include "link/link.h"
#include "link/signature.h"
#include "link/tag_table.h"
#include "system/buffer_pool.h"

namespace rankwise {

class MailboxListener {
 public:
  /// The message was for `receive`, but does not fit it. The mailbox has dropped both.
  virtual void on_mismatch(const Transfer& receive, const Signature& sent, size_t sent_size) = 0;

 protected:
  ~MailboxListener() = default;
};

class Mailbox {
 public:
  Mailbox(BufferPool& pool, MailboxListener& listener) : pool_(pool), listener_(listener) {}

  /// Whether the next matching message on the link belongs to `receive`: no unexpected message
  /// matches it, and no earlier receive would take that one.
  bool is_next_in_line(const Message& receive) {
    return (senders_.empty() || !find_unexpected(receive)) &&
           !find_posted(receive.peer, receive.envelope);
  }
  /// Returns whether an unexpected message matched the receive.
  bool post(Transfer& receive);
  Transfer* admit(Link& link, const Announcement& message);
  /// The links must have forgotten the group first.
  void clear();

  bool holds_from(int peer) const { return senders_.contains(peer); }
  bool holds_from(int peer, uint32_t tag) { return unexpected_tags_.find(peer, tag); }
  /// Visits each peer's oldest unreceived message of a collective, until `visit` returns false.
  void for_each_oldest(auto visit) const {
    if (senders_.empty()) return;
    for (const auto& [peer, sender] : senders_) {
      if (!sender.collectives.empty() && !visit(*sender.collectives.front())) return;
    }
  }

 private:
  /// A message that came before its receive, and the transfer that fills its buffer.
  struct Unexpected final : Transfer, TransferOwner {
    Unexpected(Mailbox& mailbox, Link& link, const Announcement& message);
    Unexpected(const Unexpected&) = delete;
    ~Unexpected();
    void on_done(Transfer&) override;

    Mailbox& mailbox;
    Link& link;
    std::list<Unexpected>::iterator position;
    const Label own_label;
    const size_t size;
    std::optional<Offer> unfetched;
    Buffer buffer;
    bool full = false;
    Transfer* receive = nullptr;  ///< Set if it was posted while the message came in.
  };

  /// A peer that has unexpected messages here.
  struct Sender {
    size_t messages = 0;
    Fifo<Transfer> collectives;
  };

  Transfer* find_posted(int peer, const Envelope& envelope);
  Transfer* find_unexpected(const Message& receive);
  bool bind(Transfer& receive, int peer, const Envelope& envelope, const Label& label, size_t size);
  void deliver(Unexpected& message);

  BufferPool& pool_;
  MailboxListener& listener_;
  // Collectives run one at a time, so a list is enough. Tagged transfers can number millions.
  Fifo<Transfer> posted_collectives_;
  TagTable posted_tags_, unexpected_tags_;
  std::map<int, Sender> senders_;
  std::list<Unexpected> unexpected_;
  uint64_t order_ = 0;
};

}  // namespace rankwise
