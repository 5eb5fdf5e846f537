// A one-way stream of bytes in memory that two processes share.
//
// Each cell is one cache line that holds both its own "ready" stamp and up to 56 bytes, so a small
// message crosses between cores as a single line. A cell may also announce bytes in the bulk area,
// which lies elsewhere and is a power of two in size.
#pragma once

#include <atomic>
#include <cstdint>

#include "engine/tuning.h"
#include "system/bytes.h"
#include "system/platform.h"
#include "transport/ring_filler.h"

namespace rankwise {

/// All zeros is the empty ring.
struct Ring {
  static constexpr size_t kLine = 64;

  struct alignas(kLine) Cell {
    std::atomic<uint32_t> stamp;  ///< The cell's position in the stream, plus one.
    uint32_t inline_size : 8, bulk_size : 24;
    std::byte data[kLine - 8];
  };

  /// The writer looks at these only when it seems to be out of room.
  alignas(2 * kLine) std::atomic<uint64_t> cells_read;
  std::atomic<uint64_t> bulk_read;
  alignas(2 * kLine) Cell cells[tuning::kRingCells];

  static constexpr size_t whole_lines(size_t size) { return (size + kLine - 1) / kLine * kLine; }
};

class RingWriter {
 public:
  RingWriter(Ring& ring, Bytes bulk_area) : ring_(ring), area_(bulk_area) {}

  size_t write(ConstBytes head, ConstBytes body) {
    const size_t total = head.size() + body.size();
    while (!(head.empty() && body.empty()) && has_free_cell()) {
      Ring::Cell& cell = ring_.cells[cells_ % tuning::kRingCells];
      size_t bulk_size = 0;
      // Write the bulk before the cell: the reader polls the cell, so each separate store to it
      // would move its cache line between the cores again.
      if (head.size() <= sizeof cell.data && head.size() + body.size() > sizeof cell.data) {
        bulk_size = std::min({body.size(), tuning::kRingStepBytes, bulk_before_wrap()});
        if (!put_bulk(body.first(bulk_size))) bulk_size = 0;
        if (bulk_size == 0 && head.empty()) break;
        body = body.subspan(bulk_size);
      }
      Bytes room = cell.data;
      pour(head, room);
      if (bulk_size == 0 && body.size() <= room.size()) pour(body, room);
      publish(cell, sizeof cell.data - room.size(), bulk_size);
    }
    return total - head.size() - body.size();
  }

  /// Writes both as one cell, or nothing if there is no room for that now.
  template <class Head>
  bool write_whole(const Head& head, ConstBytes body) {
    Ring::Cell& cell = ring_.cells[cells_ % tuning::kRingCells];
    static_assert(sizeof head <= sizeof cell.data);
    const bool fits_cell = sizeof head + body.size() <= sizeof cell.data;
    if (!has_free_cell()) return false;
    if (!fits_cell && (body.size() > bulk_before_wrap() || !put_bulk(body))) return false;
    std::memcpy(cell.data, &head, sizeof head);
    if (fits_cell) copy_bytes(cell.data + sizeof head, body);
    publish(cell, sizeof head + (fits_cell ? body.size() : 0), fits_cell ? 0 : body.size());
    prefetch_next(fits_cell ? 0 : body.size());
    return true;
  }

 private:
  /// The bytes left before the bulk area wraps, which is the most that one cell can announce.
  size_t bulk_before_wrap() const { return area_.size() - (bulk_ & (area_.size() - 1)); }

  /// Prefetches, for writing, the cache lines that another message of this size would use.
  void prefetch_next(size_t bulk_size) {
    platform::prefetch_to_write(&ring_.cells[cells_ % tuning::kRingCells]);
    if (bulk_size > tuning::kRingPrefetchBytes || bulk_ + bulk_size > bulk_limit_) return;
    for (size_t at = 0; at < bulk_size; at += Ring::kLine)
      platform::prefetch_to_write(&area_[(bulk_ + at) & (area_.size() - 1)]);
  }

  void publish(Ring::Cell& cell, size_t inline_size, size_t bulk_size) {
    cell.inline_size = inline_size & 0xff;
    cell.bulk_size = bulk_size & 0xffffff;
    cell.stamp.store(static_cast<uint32_t>(++cells_), std::memory_order_release);
  }

  bool has_free_cell() {
    if (cells_ < cells_limit_) return true;
    cells_limit_ = ring_.cells_read.load(std::memory_order_acquire) + tuning::kRingCells;
    return cells_ < cells_limit_;
  }

  bool put_bulk(ConstBytes bytes) {
    if (bulk_ + bytes.size() > bulk_limit_) {
      bulk_limit_ = ring_.bulk_read.load(std::memory_order_acquire) + area_.size();
      if (bulk_ + bytes.size() > bulk_limit_) return false;
    }
    filler_.fill(area_.data() + (bulk_ & (area_.size() - 1)), bytes);
    bulk_ += Ring::whole_lines(bytes.size());
    return true;
  }

  Ring& ring_;
  Bytes area_;
  RingFiller filler_;
  uint64_t cells_ = 0, cells_limit_ = 0;
  uint64_t bulk_ = 0, bulk_limit_ = 0;
};

class RingReader {
 public:
  RingReader(Ring& ring, ConstBytes bulk_area) : ring_(ring), area_(bulk_area) {}

  bool has_bytes() { return !inline_.empty() || !bulk_part_.empty() || open_next_cell(); }

  /// The next bytes of the stream, where they lie. Empty if none have come.
  ConstBytes peek() { return !has_bytes() ? ConstBytes() : inline_.empty() ? bulk_part_ : inline_; }

  /// The reverse of `write_whole`: false unless the open cell is a head and then one run of bytes.
  template <class Head>
  bool peek_whole(Head& head, ConstBytes& body) {
    if (!has_bytes() || inline_.size() < sizeof head) return false;
    std::memcpy(&head, inline_.data(), sizeof head);
    body = inline_.size() > sizeof head ? inline_.subspan(sizeof head) : bulk_part_;
    return true;
  }

  /// `count` is at most what the last peek gave.
  void consume(size_t count) {
    const size_t of_inline = std::min(count, inline_.size());
    inline_ = inline_.subspan(of_inline);
    bulk_part_ = bulk_part_.subspan(count - of_inline);
    if (!inline_.empty() || !bulk_part_.empty()) return;
    // A writer that is out of room polls these, so telling it of each cell would slow both ends.
    if (cells_ % tuning::kRingReleaseCells != 0 && bulk_ - bulk_freed_ < tuning::kRingStepBytes)
      return;
    ring_.bulk_read.store(bulk_freed_ = bulk_, std::memory_order_release);
    ring_.cells_read.store(cells_, std::memory_order_release);
  }

  /// Calls `use` on each contiguous run of up to `most` bytes in all, and returns their count.
  size_t read(size_t most, auto use) {
    size_t count = 0;
    for (ConstBytes run; count < most && !(run = slice(peek(), 0, most - count)).empty();) {
      use(run);
      consume(run.size());
      count += run.size();
    }
    return count;
  }

 private:
  bool open_next_cell() {
    const Ring::Cell& cell = ring_.cells[cells_ % tuning::kRingCells];
    if (cell.stamp.load(std::memory_order_acquire) != static_cast<uint32_t>(cells_ + 1))
      return false;
    cells_++;
    inline_ = slice(ConstBytes(cell.data), 0, cell.inline_size);
    bulk_part_ = slice(area_, bulk_ & (area_.size() - 1), cell.bulk_size);
    bulk_ += Ring::whole_lines(bulk_part_.size());
    return true;
  }

  Ring& ring_;
  ConstBytes area_;
  uint64_t cells_ = 0, bulk_ = 0, bulk_freed_ = 0;
  ConstBytes inline_, bulk_part_;  ///< What is left of the open cell.
};

struct Rings {
  RingWriter out;
  RingReader in;
  std::atomic<bool>& peer_asleep;

  /// True, once, if the peer is asleep and has asked to be told of traffic.
  ///
  /// There is no fence between a write to the ring and this load, as one would slow every small
  /// message. So a request made during the write can be missed, and the peer keeps its first sleep
  /// short.
  bool take_wake_request() const {
    return peer_asleep.load(std::memory_order_relaxed) && peer_asleep.exchange(false);
  }
};

}  // namespace rankwise
