#include "collectives/staging.h"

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

/// Moves `run` elements of one row, from index `first`, between the view's data and its original.
void move_run(const View& view, std::byte* original, bool packing, size_t first, size_t run) {
  const size_t width = view.width();
  const auto copy_run = width == 1   ? copy_elements<1>
                        : width == 2 ? copy_elements<2>
                        : width == 4 ? copy_elements<4>
                                     : copy_elements<8>;
  const std::span<const Axis> axes = view.axes();
  const Axis row = axes.back();
  ptrdiff_t position = 0;
  size_t index = first;
  for (auto axis = axes.rbegin(); axis != axes.rend(); index /= axis->length, ++axis) {
    position += static_cast<ptrdiff_t>(index % axis->length) * axis->stride;
  }
  std::byte* const strided = original + position * static_cast<ptrdiff_t>(width);
  if (packing) {
    copy_run(view.first() + first * width, 1, strided, row.stride, run);
  } else {
    copy_run(strided, row.stride, view.first() + first * width, 1, run);
  }
}

Task copy_in_slices(Context& context, Bytes to, ConstBytes from) {
  for (size_t at = 0; at < from.size(); at += tuning::kCopySliceBytes) {
    copy_part(to.data() + at, slice(from, at, tuning::kCopySliceBytes), from.size());
    co_await context.pause();
  }
}

}  // namespace

Task copy(Context& context, Bytes to, ConstBytes from) {
  if (to.data() == from.data()) return {};
  if (from.size() > tuning::kCopySliceBytes) return copy_in_slices(context, to, from);
  copy_bytes(to.data(), from);
  return {};
}

Staging::Staging(Context& context, std::span<View> views) : context_(context) {
  for (View& view : views) {
    if (view.axis_count == 0) continue;
    staged_.push_back({view, view.first(), context.scratch(view.size())});
    view.data = staged_.back().buffer.data();
  }
}

Task Staging::move(Context& context, const std::vector<Staged>& staged, rankwise_access direction) {
  const size_t per_slice = tuning::kCopySliceBytes / tuning::kStridedElementCost;
  for (const Staged& each : staged) {
    if (!(each.view.access & direction) || each.view.count == 0) continue;
    // Without tiles, a transpose would miss the cache and the TLB on every element.
    const Axis row = each.view.axes().back();
    const size_t columns = row.length, rows = each.view.count / columns;
    const size_t tile_columns =
        std::min(columns, row.stride == 1 ? per_slice : tuning::kTileColumns);
    const size_t tile_rows = per_slice / tile_columns;
    for (size_t top = 0; top < rows; top += tile_rows) {
      const size_t bottom = std::min(rows, top + tile_rows);
      for (size_t left = 0; left < columns; left += tile_columns) {
        const size_t run = std::min(tile_columns, columns - left);
        for (size_t at = top; at < bottom; at++) {
          move_run(each.view, each.original, direction == RANKWISE_READ, at * columns + left, run);
        }
        co_await context.pause_after((bottom - top) * run * tuning::kStridedElementCost);
      }
    }
  }
}

}  // namespace rankwise
