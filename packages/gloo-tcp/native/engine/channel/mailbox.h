// Matches one group's incoming messages with its receives, by sender, call and tag, in order.
#pragma once

#include <deque>
#include <list>
#include <map>

#include "engine/channel/link.h"
#include "engine/channel/signature.h"
#include "engine/system/buffer_pool.h"

namespace rankwise {

class MailboxListener {
 public:
  /// The message was for `receive`, but does not fit it. The mailbox has let go of both.
  virtual void on_misfit(const Transfer& receive, const Signature& sent, size_t sent_size) = 0;

 protected:
  ~MailboxListener() = default;
};

class Mailbox {
 public:
  Mailbox(BufferPool& pool, MailboxListener& listener) : pool_(pool), listener_(listener) {}

  /// Whether its message had come already.
  bool post(Transfer& receive);
  Transfer* admit(Link& link, const Announcement& message);
  /// The links must have forgotten the group first.
  void clear();

  bool empty() const { return early_count_ == 0 && tagged_.empty(); }
  bool holds_from(int peer) const;
  /// Visits each peer's oldest unreceived message of a collective, until `visit` returns false.
  void for_each_oldest(auto visit) const {
    if (early_count_ == 0) return;
    for (const auto& [peer, arrivals] : early_) {
      if (!arrivals.empty() && !visit(peer, arrivals.front().signature)) return;
    }
  }

 private:
  /// A message that came before its receive.
  struct Arrival final : TransferOwner {
    Arrival(Mailbox& mailbox, Link& link, const Announcement& message);
    Arrival(const Arrival&) = delete;
    ~Arrival();
    void on_done(Transfer&) override;

    Mailbox& mailbox;
    Link& link;
    const Signature signature;
    const size_t size;
    std::optional<Offer> unfetched;
    Buffer buffer;
    Transfer filling;
    bool full = false;
    Transfer* claimant = nullptr;
  };
  using Arrivals = std::list<Arrival>;

  static bool addresses(const Transfer& receive, int peer, const Envelope& envelope);
  bool fit(Transfer& receive, int peer, const Envelope& envelope, std::string_view label,
           size_t size);
  void hand_over(Arrival& arrival);

  BufferPool& pool_;
  MailboxListener& listener_;
  // Collectives apart from the rest, so that neither's backlog slows the other's search.
  std::vector<Transfer*> collective_receives_;
  std::deque<Transfer*> tagged_receives_;
  std::map<int, Arrivals> early_;
  size_t early_count_ = 0;
  Arrivals tagged_;
  Arrivals claimed_;  ///< Matched while still coming in.
};

}  // namespace rankwise
