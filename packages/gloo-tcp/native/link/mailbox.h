// Matches one group's incoming messages with its receives, by sender, call and tag, in order.
#pragma once

#include <array>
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
  /// Likewise, for an object that is over the limit.
  virtual void on_too_large(const Transfer& receive, size_t sent_size) = 0;

 protected:
  ~MailboxListener() = default;
};

class Mailbox {
 public:
  Mailbox(BufferPool& pool, uint64_t max_object_bytes, MailboxListener& listener)
      : pool_(pool), max_object_bytes_(max_object_bytes), listener_(listener) {}

  /// Whether the next matching message on the link belongs to `receive`: no unexpected message
  /// matches it, and no earlier receive would take that one.
  bool is_next_in_line(const Message& receive) {
    return (senders_.empty() || !find_unexpected(receive)) &&
           !find_posted(receive.peer, receive.envelope);
  }
  /// Returns whether an unexpected message matched the receive. A probe leaves it waiting.
  bool post(Transfer& receive);
  /// Takes a point-to-point receive back. False if a message has matched it.
  bool withdraw(Transfer& receive);
  Transfer* admit(Link& link, const Announcement& message);
  /// The links must have forgotten the group first.
  void clear();

  bool holds_from(int peer) const { return senders_.contains(peer); }
  bool holds_from(int peer, uint32_t tag) { return unexpected_tags_[kTensor].find(peer, tag); }
  /// A waiting tensor or object from `peer`, which may be `kAnyRank`.
  const Message* find_any(int peer);
  /// A waiting tensor or object whose send cannot end before it is received.
  const Message* find_blocked();
  /// Visits each peer's oldest unreceived message of a collective, until `visit` returns false.
  void for_each_oldest(auto visit) const {
    if (senders_.empty()) return;
    for (const auto& [peer, sender] : senders_) {
      if (!sender.collectives.empty() && !visit(*sender.collectives.front())) return;
    }
  }

 private:
  /// Tensors and objects that are sent point to point have their own tags, and can match any tag.
  enum Kind { kTensor, kObject, kOther };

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
    std::array<std::list<Unexpected>, 3> by_kind;  ///< Oldest first.
    Fifo<Transfer> collectives;
  };

  static Kind kind_of(const Envelope& envelope);
  TagTable& table_of(const Transfer& receive);
  Transfer* find_posted(int peer, const Envelope& envelope);
  Transfer* find_unexpected(const Message& receive);
  Transfer* find_oldest(int peer, Kind kind, uint32_t tag);
  void show(const Unexpected& message, Transfer& probe);
  bool bind(Transfer& receive, int peer, const Envelope& envelope, const Label& label, size_t size);
  void deliver(Unexpected& message);

  BufferPool& pool_;
  const uint64_t max_object_bytes_;
  MailboxListener& listener_;
  // Collectives run one at a time, so a list is enough. Tagged transfers can number millions.
  Fifo<Transfer> posted_collectives_;
  std::array<TagTable, 2> posted_tags_, unexpected_tags_;  ///< By `is_object`.
  TagTable probes_;
  std::map<int, Sender> senders_;
  std::list<Unexpected> matched_;  ///< Those that have a receive, and are still coming in.
  uint64_t order_ = 0;
};

}  // namespace rankwise
