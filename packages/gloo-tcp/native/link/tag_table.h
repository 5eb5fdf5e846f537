// Transfers by peer and tag, oldest first, in constant time however many wait.
#pragma once

#include <bit>
#include <utility>
#include <vector>

#include "link/transfer.h"
#include "system/fifo.h"

namespace rankwise {

class TagTable {
 public:
  bool empty() const { return size_ == 0; }

  void push(Transfer& transfer) {
    if (++size_ > buckets_.size()) rehash(2 * buckets_.size());
    bucket(transfer.peer, transfer.envelope.tag).push(transfer);
  }

  /// The oldest with exactly this peer and tag, or null.
  Transfer* find(int peer, uint32_t tag) {
    if (empty()) return nullptr;
    return bucket(peer, tag).find(
        [=](const Transfer& each) { return each.peer == peer && each.envelope.tag == tag; });
  }

  void remove(Transfer& transfer) {
    bucket(transfer.peer, transfer.envelope.tag).remove(transfer);
    if (--size_ == 0 && buckets_.size() > kFewestBuckets) *this = {};
  }

 private:
  static constexpr size_t kFewestBuckets = 16;

  /// Fibonacci hashing: the top bits of the product spread any regular run of keys.
  Fifo<Transfer>& bucket(int peer, uint32_t tag) {
    const uint64_t key = uint64_t{static_cast<uint32_t>(peer)} << 32 | tag;
    return buckets_[key * 0x9e3779b97f4a7c15 >> (std::countl_zero(buckets_.size()) + 1)];
  }

  void rehash(size_t buckets) {
    for (Fifo<Transfer>& old : std::exchange(buckets_, std::vector<Fifo<Transfer>>(buckets))) {
      while (!old.empty()) {
        Transfer& transfer = old.pop();
        bucket(transfer.peer, transfer.envelope.tag).push(transfer);
      }
    }
  }

  std::vector<Fifo<Transfer>> buckets_ = std::vector<Fifo<Transfer>>(kFewestBuckets);
  size_t size_ = 0;
};

}  // namespace rankwise
