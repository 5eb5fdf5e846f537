// allReduceWithIndex as two allReduces: one finds the best values, and the other the lowest index
// among the ranks that hold each.
#include "collectives/collectives.h"
#include "kernels/bits.h"

namespace rankwise {
namespace {

/// Gives each element whose value is not the best the highest index, which wins no tie.
void drop_losers(DType dtype, ConstBytes own, ConstBytes best, DType index_dtype, Bytes indices) {
  const uint64_t infinity = infinity_bits(dtype), sign = top_bit(dtype);
  // The two zeros tie, as do all NaNs, and all bools that are true.
  const auto canonical = [=](uint64_t bits) -> uint64_t {
    if (dtype == DType::kBool) return bits != 0;
    const uint64_t magnitude = bits & ~sign;
    return !infinity ? bits : magnitude > infinity ? infinity + 1 : magnitude == 0 ? 0 : bits;
  };
  with_bits_of(dtype, [&]<class Value>(Value) {
    with_bits_of(index_dtype, [&]<class Index>(Index) {
      const auto highest = static_cast<Index>(identity_bits(index_dtype, ReduceOp::kMin));
      const auto* const mine = reinterpret_cast<const Value*>(own.data());
      const auto* const winner = reinterpret_cast<const Value*>(best.data());
      auto* const index = reinterpret_cast<Index*>(indices.data());
      for (size_t i = 0; i < own.size() / sizeof(Value); i++)
        index[i] = canonical(mine[i]) == canonical(winner[i]) ? index[i] : highest;
    });
  });
}

Task find_winners(Context& context, Reduction reduction, const View& values, const View& indices) {
  const size_t per_run = tuning::kCopySliceBytes / std::max(values.width(), indices.width());
  size_t first = 0;
  do {
    const auto run_of = [&](const View& view) {
      return slice(view.bytes(), first * view.width(), per_run * view.width());
    };
    const Bytes best = run_of(values), lowest = run_of(indices);
    const Buffer own = context.scratch(best.size());
    copy_bytes(own.data(), best);
    co_await all_reduce(context, reduction, best);
    drop_losers(DType{values.dtype}, own.bytes(), best, DType{indices.dtype}, lowest);
    co_await all_reduce(context, {DType{indices.dtype}, ReduceOp::kMin, context.size()}, lowest);
    co_await context.pause_after(best.size());
  } while ((first += per_run) < values.count);
}

}  // namespace

Task all_reduce_with_index(Context& context, const Arguments& arguments) {
  const std::span<const View> views = arguments.call.views();
  return find_winners(context, arguments.reduction(), views[0], views[1]);
}

}  // namespace rankwise
