#include "engine/algorithms/staging.h"

namespace rankwise {
namespace {

template <size_t kWidth>
void copy_elements(std::byte* to, ptrdiff_t to_stride, const std::byte* from, ptrdiff_t from_stride,
                   size_t count) {
  constexpr auto kStep = static_cast<ptrdiff_t>(kWidth);
  if (to_stride == 1 && from_stride == 1) {
    std::memcpy(to, from, count * kWidth);
    return;
  }
  for (ptrdiff_t i = 0; i < static_cast<ptrdiff_t>(count); i++) {
    std::memcpy(to + i * to_stride * kStep, from + i * from_stride * kStep, kWidth);
  }
}

/// Moves the view's elements from index `first` up to `end`.
void move_range(const View& view, std::byte* packed, bool packing, size_t first, size_t end) {
  const size_t width = width_of(view.dtype);
  const auto copy_run = width == 1   ? copy_elements<1>
                        : width == 2 ? copy_elements<2>
                        : width == 4 ? copy_elements<4>
                                     : copy_elements<8>;
  const Axis whole{view.count, 1};
  const std::span<const Axis> axes =
      view.axes.empty() ? std::span(&whole, 1) : std::span(view.axes);
  const Axis row = axes.back();
  while (first < end) {
    ptrdiff_t position = 0;
    size_t index = first;
    for (auto axis = axes.rbegin(); axis != axes.rend(); index /= axis->length, ++axis) {
      position += static_cast<ptrdiff_t>(index % axis->length) * axis->stride;
    }
    std::byte* const strided = view.data + position * static_cast<ptrdiff_t>(width);
    const size_t run = std::min(row.length - first % row.length, end - first);
    if (packing) {
      copy_run(packed + first * width, 1, strided, row.stride, run);
    } else {
      copy_run(strided, row.stride, packed + first * width, 1, run);
    }
    first += run;
  }
}

Task walk(Channel& channel, const View& view, std::byte* packed, bool packing) {
  const size_t per_slice = tuning::kCopySliceBytes / width_of(view.dtype);
  for (size_t first = 0; first < view.count; first += per_slice) {
    if (first > 0) co_await channel.pause();
    move_range(view, packed, packing, first, std::min(first + per_slice, view.count));
  }
}

Task copy_in_slices(Channel& channel, Bytes to, ConstBytes from) {
  for (size_t at = 0; at < from.size(); at += tuning::kCopySliceBytes) {
    copy_part(to.data() + at, slice(from, at, tuning::kCopySliceBytes), from.size());
    co_await channel.pause();
  }
}

}  // namespace

Task copy(Channel& channel, Bytes to, ConstBytes from) {
  if (to.data() == from.data()) return {};
  if (from.size() > tuning::kCopySliceBytes) return copy_in_slices(channel, to, from);
  copy_bytes(to.data(), from);
  return {};
}

Task pack(Channel& channel, const View& view, std::byte* packed) {
  return walk(channel, view, packed, true);
}

Task unpack(Channel& channel, const View& view, const std::byte* packed) {
  return walk(channel, view, const_cast<std::byte*>(packed), false);
}

Blocks Staging::blocks(const std::vector<View>& views, const std::vector<size_t>& splits, Use use) {
  if (views.empty()) return {};
  const auto size = static_cast<size_t>(channel_.size());
  Buffer& storage = use == kRead ? read_blocks_ : written_blocks_;
  storage = channel_.scratch(size * sizeof(Bytes));
  auto* const blocks = reinterpret_cast<Bytes*>(storage.data());
  if (views.size() == size) {
    for (size_t i = 0; i < size; i++) std::construct_at(blocks + i, of(views[i], use));
  } else {
    Bytes rest = of(views[0], use);
    const size_t equal = rest.size() / size;
    for (size_t i = 0; i < size; i++) {
      const size_t bytes = splits.empty() ? equal : splits[i] * width_of(views[0].dtype);
      std::construct_at(blocks + i, rest.first(bytes));
      rest = rest.subspan(bytes);
    }
  }
  return {blocks, size};
}

void Staging::load_now() {
  for (const Staged& each : staged_) {
    if (each.use & kRead) move_range(*each.view, each.buffer.data(), true, 0, each.view->count);
  }
}

Task Staging::move(Channel& channel, const std::vector<Staged>& staged, Use direction) {
  for (const Staged& each : staged) {
    if (each.use & direction)
      co_await walk(channel, *each.view, each.buffer.data(), direction == kRead);
  }
}

}  // namespace rankwise
