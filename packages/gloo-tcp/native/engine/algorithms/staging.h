// Gives a call's views as contiguous bytes. Strided ones go through scratch memory.
#pragma once

#include "engine/algorithms/algorithms.h"

namespace rankwise {

/// Copies a view's elements to contiguous memory, or back.
Task pack(Channel& channel, const View& view, std::byte* packed);
Task unpack(Channel& channel, const View& view, const std::byte* packed);

class Staging {
 public:
  enum Use { kRead = 1, kWritten = 2, kBoth = kRead | kWritten };

  explicit Staging(Channel& channel) : channel_(channel) {}

  Bytes of(const View& view, Use use) {
    if (view.axes.empty()) return {view.data, view.bytes()};
    return staged_.emplace_back(&view, use, channel_.scratch(view.bytes())).buffer.bytes();
  }

  /// One block per rank: a view each, or one view cut by `splits`, or without them equally.
  Blocks blocks(const std::vector<View>& views, const std::vector<size_t>& splits, Use use);

  /// Before the algorithm runs, and after.
  Task load() { return staged_.empty() ? Task() : move(channel_, staged_, kRead); }
  Task store() { return staged_.empty() ? Task() : move(channel_, staged_, kWritten); }
  /// `load` without pauses.
  void load_now();

 private:
  struct Staged {
    Staged(const View* view, Use use, Buffer buffer)
        : view(view), use(use), buffer(std::move(buffer)) {}

    const View* view;
    Use use;
    Buffer buffer;
  };

  static Task move(Channel& channel, const std::vector<Staged>& staged, Use direction);

  Channel& channel_;
  std::vector<Staged> staged_;
  Buffer read_blocks_, written_blocks_;
};

}  // namespace rankwise
