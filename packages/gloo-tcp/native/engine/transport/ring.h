// A one-way stream of bytes in memory that two processes share.
//
// Each cell is one cache line that holds both its own "ready" stamp and up to 56 bytes, so a small
// message crosses between cores as a single line. A cell may also announce bytes in the bulk area.
#pragma once

#include <atomic>
#include <cstdint>

#include "engine/system/bytes.h"
#include "engine/tuning.h"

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
  std::byte bulk[tuning::kRingBytes];

  static constexpr size_t whole_lines(size_t size) { return (size + kLine - 1) / kLine * kLine; }
};

class RingWriter {
 public:
  explicit RingWriter(Ring& ring) : ring_(ring) {}

  size_t write(ConstBytes head, ConstBytes body) {
    const size_t total = head.size() + body.size();
    while (!(head.empty() && body.empty()) && has_free_cell()) {
      Ring::Cell& cell = ring_.cells[cells_ % tuning::kRingCells];
      size_t bulk_size = 0;
      // The bulk goes first: the reader is polling the cell, and would keep taking its line back.
      if (head.size() <= sizeof cell.data && head.size() + body.size() > sizeof cell.data) {
        Bytes room = bulk_room(body.size());
        if (room.empty() && head.empty()) break;
        bulk_size = pour(body, room);
        bulk_ += Ring::whole_lines(bulk_size);
      }
      Bytes room = cell.data;
      pour(head, room);
      if (bulk_size == 0 && body.size() <= room.size()) pour(body, room);
      cell.inline_size = static_cast<uint8_t>(sizeof cell.data - room.size());
      cell.bulk_size = bulk_size & 0xffffff;
      cell.stamp.store(static_cast<uint32_t>(++cells_), std::memory_order_release);
    }
    return total - head.size() - body.size();
  }

 private:
  bool has_free_cell() {
    if (cells_ < cells_limit_) return true;
    cells_limit_ = ring_.cells_read.load(std::memory_order_acquire) + tuning::kRingCells;
    return cells_ < cells_limit_;
  }

  Bytes bulk_room(size_t wanted) {
    const Bytes room = slice(Bytes(ring_.bulk), bulk_ % tuning::kRingBytes,
                             std::min(wanted, tuning::kRingStepBytes));
    if (bulk_ + room.size() > bulk_limit_) {
      bulk_limit_ = ring_.bulk_read.load(std::memory_order_acquire) + tuning::kRingBytes;
    }
    return bulk_ + room.size() <= bulk_limit_ ? room : Bytes();
  }

  Ring& ring_;
  uint64_t cells_ = 0, cells_limit_ = 0;
  uint64_t bulk_ = 0, bulk_limit_ = 0;
};

class RingReader {
 public:
  explicit RingReader(Ring& ring) : ring_(ring) {}

  size_t read(Bytes into) {
    const size_t wanted = into.size();
    while (!into.empty() && (!inline_.empty() || !bulk_part_.empty() || open_next_cell())) {
      pour(inline_, into);
      pour(bulk_part_, into);
      if (inline_.empty() && bulk_part_.empty()) {
        ring_.bulk_read.store(bulk_, std::memory_order_release);
        ring_.cells_read.store(cells_, std::memory_order_release);
      }
    }
    return wanted - into.size();
  }

 private:
  bool open_next_cell() {
    const Ring::Cell& cell = ring_.cells[cells_ % tuning::kRingCells];
    if (cell.stamp.load(std::memory_order_acquire) != static_cast<uint32_t>(cells_ + 1))
      return false;
    cells_++;
    inline_ = slice(ConstBytes(cell.data), 0, cell.inline_size);
    bulk_part_ = slice(ConstBytes(ring_.bulk), bulk_ % tuning::kRingBytes, cell.bulk_size);
    bulk_ += Ring::whole_lines(bulk_part_.size());
    return true;
  }

  Ring& ring_;
  uint64_t cells_ = 0, bulk_ = 0;
  ConstBytes inline_, bulk_part_;  ///< What is left of the open cell.
};

}  // namespace rankwise
