// The pending requests and their arrays' memory, under small numbers that JavaScript can index
// with.
#pragma once

#include <rankwise.h>

#include <deque>
#include <forward_list>
#include <vector>

#include "node/held_memory.h"

namespace rankwise::node {

struct PendingRequest {
  void hold(HeldMemory memory) { (first ? others.emplace_front() : first) = std::move(memory); }

  rankwise_request* request = nullptr;
  // Apart, so that a call with one tensor allocates nothing for it.
  HeldMemory first{};
  std::forward_list<HeldMemory> others{};
};

class Tickets {
 public:
  /// The ticket that `add` will use.
  uint32_t next() const { return free_.empty() ? pending_.size() : free_.back(); }

  PendingRequest& add(rankwise_request* request) {
    const uint32_t ticket = next();
    free_.empty() ? void(pending_.emplace_back()) : free_.pop_back();
    return pending_[ticket] = {request};
  }

  rankwise_request* operator[](uint32_t ticket) const { return pending_.at(ticket).request; }

  void remove(uint32_t ticket) {
    pending_[ticket] = {};
    free_.push_back(ticket);
    if (free_.size() == pending_.size()) clear();
  }

  /// Requests that are still pending are those of an engine that has been destroyed.
  void clear() {
    for (const PendingRequest& each : pending_) {
      if (each.request) rankwise_release(nullptr, each.request);
    }
    pending_.clear();
    free_.clear();
  }

 private:
  std::deque<PendingRequest> pending_;
  std::vector<uint32_t> free_;
};

}  // namespace rankwise::node
