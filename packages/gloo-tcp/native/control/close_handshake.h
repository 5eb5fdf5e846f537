// The close handshake of a group: who has left it, and what this rank's own leaving waits for.
//
// A leaver waits until each peer's engine has all that it sent. For a moment longer it waits until
// their programs have received it too, since that is when a mismatch would come to light.
#pragma once

#include <limits>
#include <map>
#include <optional>
#include <set>

#include "control/network.h"
#include "link/mailbox.h"

namespace rankwise {

class CloseHandshake {
 public:
  /// For a rank that is gone without saying how far it got.
  static constexpr uint64_t kUnknown = std::numeric_limits<uint64_t>::max();

  CloseHandshake(GroupId group, Network& network) : group_(group), network_(network) {}

  // Other ranks.

  void note(int peer, uint64_t collectives) { left_.try_emplace(peer, collectives); }
  bool has_left(int peer) const { return !left_.empty() && left_.contains(peer); }
  bool closed_in_order(int peer) const { return has_left(peer) && left_.at(peer) != kUnknown; }
  size_t count() const { return left_.size(); }

  /// A rank that left before making collective number `sequence`.
  std::optional<int> absent_from(uint64_t sequence) const {
    for (const auto& [peer, collectives] : left_) {
      if (collectives < sequence) return peer;
    }
    return std::nullopt;
  }

  std::optional<int> gone_without_notice() const {
    for (const auto& [peer, collectives] : left_) {
      if (collectives == kUnknown) return peer;
    }
    return std::nullopt;
  }

  void acknowledge(Link& link, bool received) {
    link.notify(FrameType::kDelivered, group_, received);
    if (!received) lingering_.insert(link.peer());
  }

  /// Tells each lingering leaver whose messages have all been received that it may close.
  void release_lingering(const Mailbox& mailbox) {
    if (lingering_.empty()) return;
    std::erase_if(lingering_, [&](int peer) {
      if (!leaving() && mailbox.holds_from(peer)) return false;
      network_.peer(peer).link.notify(FrameType::kDelivered, group_, true);
      return true;
    });
  }

  // This rank.

  bool leaving() const { return left_at_ != kNever; }

  void leave(const std::vector<int>& peers, uint64_t collectives, uint64_t last_job,
             Duration timeout) {
    left_at_ = network_.now();
    timeout_ = timeout;
    for (const int peer : peers) {
      if (!network_.in_contact(peer)) continue;
      delivered_to_[peer] = false;
      network_.peer(peer).link.notify(FrameType::kLeave, group_, collectives, last_job);
    }
  }

  void on_delivered(int peer, bool received) {
    if (received) {
      delivered_to_.erase(peer);
    } else if (delivered_to_.contains(peer)) {
      delivered_to_[peer] = true;
    }
  }

  /// The peers that have yet to say that all has been delivered.
  std::vector<int> awaited() const {
    std::vector<int> peers;
    for (const auto& [peer, delivered] : delivered_to_) {
      if (!delivered) peers.push_back(peer);
    }
    return peers;
  }

  Duration timeout() const { return timeout_; }
  bool is_overdue(Time now) const {
    return leaving() && now - left_at_ >= timeout_ && !awaited().empty();
  }

  /// A leaver's data plane may still need this rank's, so only its own word counts then.
  bool may_go(bool has_data_plane) const {
    return std::ranges::all_of(delivered_to_, [&](const auto& entry) {
      const auto [peer, delivered] = entry;
      if (delivered) return network_.now() - left_at_ >= tuning::kLinger;
      return !has_data_plane && has_stopped(peer);
    });
  }

 private:
  /// A reset can swallow a leaver's goodbye. It awaits no data, so refusals are proof enough.
  bool has_stopped(int peer) const {
    return closed_in_order(peer) &&
           network_.peer(peer).refused_since <= network_.now() - tuning::kSuspicion;
  }

  const GroupId group_;
  Network& network_;
  std::map<int, uint64_t> left_;  ///< With the number of collectives that each made.
  std::set<int> lingering_;
  std::map<int, bool> delivered_to_;  ///< The peers that have not yet received everything.
  Time left_at_ = kNever;
  Duration timeout_{};
};

}  // namespace rankwise
