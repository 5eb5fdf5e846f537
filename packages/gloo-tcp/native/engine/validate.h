// Refuses a call record that the engine could not run safely.
#pragma once

#include <stdexcept>
#include <string>

#include "link/frame.h"
#include "link/signature.h"

namespace rankwise {

inline constexpr char kNotARow[] = "the method, dtype and op must be rows of ops.def";

[[noreturn, gnu::cold, gnu::noinline]] inline void refuse(const char* rule) {
  throw std::invalid_argument(rule);
}

inline void require(bool holds, const char* rule) {
  if (!holds) [[unlikely]]
    refuse(rule);
}

[[gnu::noinline]] inline void validate_layout(const Call& call, const View& view, int ranks) {
  require(view.is_split <= 1, "is_split must be 0 or 1");
  const size_t at = reinterpret_cast<const char*>(&view) - reinterpret_cast<const char*>(&call);
  const size_t bytes = view.axis_count * sizeof(Axis) + view.is_split * (ranks + 1) * 8;
  require(view.layout % 8 == 0 && at + view.layout + bytes <= call.record_size &&
              at + view.layout >= sizeof call + call.view_count * sizeof view,
          "a view's layout must be aligned, and follow the views in the record");
  uint64_t count = view.axis_count > 0 ? 1 : view.count;
  for (const Axis& axis : view.axes())
    require(!__builtin_mul_overflow(count, axis.length, &count), "a view's axes are too long");
  require(count == view.count, "the lengths of a view's axes must multiply to its count");
  if (!view.is_split) return;
  const uint64_t* const starts = view.splits();
  require(has(Method{call.method}, kPairwiseLengths), "this method takes no splits");
  require(starts[0] == 0 && std::is_sorted(starts, starts + ranks + 1) && starts[ranks] == count,
          "a view's splits must rise from 0 to its count");
}

/// Gives the count of this rank's own block, or -1 if it has none.
inline int64_t validate_shape(std::span<const View> views, Shape shape, bool is_root, int rank,
                              int ranks) {
  if (shape == kList) return -1;
  if (shape == kNoViews || (shape == kOneOffRoot && is_root) ||
      ((shape == kOneAtRoot || shape == kBlocksAtRoot) && !is_root)) {
    require(views.empty(), "the call has more views than its method takes");
    return -1;
  }
  if (shape != kBlocks && shape != kBlocksAtRoot) {
    require(views.size() == 1, "the call must have one view where it has none or several");
    return views[0].count;
  }
  require(views.size() == 1 ? views[0].is_split || views[0].count % ranks == 0
                            : std::ssize(views) == ranks,
          "the call must have a view for each rank, or one that is split or divides among them");
  return Blocks(views, ranks).count(rank);
}

inline void validate_transfers(Call& call, std::span<View> views, const MethodRow& row, int ranks) {
  validate_shape(views, row.inputs, false, 0, ranks);
  for (const View& view : views) {
    require(view.access == RANKWISE_READ || view.access == RANKWISE_WRITTEN,
            "a transfer's access must be RANKWISE_READ or RANKWISE_WRITTEN");
    const bool receives = view.access == RANKWISE_WRITTEN, may_give_up = row.traits & kMayGiveUp;
    require(receives || !may_give_up, "this method only receives");
    const bool takes_any = receives && (row.traits & kUnnumbered) && call.job == 0;
    require(view.peer < ranks && view.peer >= (takes_any ? kAnyRank : 0),
            "a transfer's peer must be a rank of the group");
    require(view.tag < (call.job == 0 ? kUserTags : 1) || (may_give_up && view.tag == kAnyTag),
            "a tag must be below 2^31, or 0 in a job");
    if (row.traits & kTyped) {
      require(view.dtype == call.dtype, "a collective's views must have its dtype");
      require(!receives || view.axis_count == 0, "what the engine allocates must be contiguous");
    } else if (row.traits & (kObjects | kMayGiveUp)) {
      require(view.dtype == RANKWISE_UINT8 && view.axis_count == 0,
              "an object must be contiguous bytes");
    }
  }
}

inline void validate_indices(const Call& call, std::span<const View> views) {
  require(views.size() == 2 && views[0].count == views[1].count &&
              !is_float(DType{views[1].dtype}) && views[1].dtype != RANKWISE_BOOL,
          "the call must have a view of values, and one of as many integers");
  require(call.op == RANKWISE_MIN || call.op == RANKWISE_MAX, "the op must be min or max");
}

/// Also sets each view's access, which follows from its place.
inline void validate_tensors(Call& call, std::span<View> views, const MethodRow& row, int rank,
                             int ranks) {
  const size_t inputs = call.input_count;
  require(inputs <= views.size(), "input_count must not exceed view_count");
  // Ranks compare only the first view's length, which says nothing of a list's other views.
  require(views.size() <= 2 || !(row.traits & kSameLength),
          "this method takes its blocks in one view");
  const bool is_root = call.root == static_cast<uint32_t>(rank);
  const bool in_place = (row.traits & kInPlace) && (is_root || !(row.traits & kRooted));
  if (row.traits & kIndexed) validate_indices(call, views);
  for (size_t index = 0; View & view : views) {
    require(view.dtype == call.dtype || ((row.traits & kIndexed) && index == 1),
            "a collective's views must have its dtype");
    view.access =
        index++ >= inputs ? RANKWISE_WRITTEN : RANKWISE_READ | (in_place ? RANKWISE_WRITTEN : 0);
  }
  const int64_t input = validate_shape(views.first(inputs), row.inputs, is_root, rank, ranks);
  const int64_t output = validate_shape(views.subspan(inputs), row.outputs, is_root, rank, ranks);
  require(input == output || input < 0 || output < 0,
          "this rank's own block must have one length in the input and in the output");
}

/// Compiled for each method, so that its row costs a small call no branches.
template <Method kMethod>
[[gnu::flatten]] void validate_as(Call& call, int rank, int ranks, Envelope& envelope) {
  constexpr MethodRow row = kMethods[static_cast<size_t>(kMethod)];
  std::span<View> views = call.views();
  if constexpr (row.inputs == kOne && row.outputs == kNoViews) {
    require(views.size() == 1, "the call must have one view where it has none or several");
    views = views.first(1);
  }
  require(is_in(kDTypes, call.dtype) && is_in(kOps, call.op), kNotARow);
  require(call.op == RANKWISE_SUM ||
              ((row.traits & kReduces) && applies(ReduceOp{call.op}, DType{call.dtype})),
          "the op must fit the dtype, and be RANKWISE_SUM where nothing is reduced");
  require(call.root < static_cast<uint32_t>(row.traits & kRooted ? ranks : 1),
          "the root must be a rank of the group, and 0 where there is none");
  require(call.sequence < uint64_t{1} << 63, "a sequence number must be below 2^63");
  require(kMethod != Method::kScanExclusive || call.op != RANKWISE_AVG, "avg has no identity");
  require(row.traits & kMayGiveUp ? call.timeout_ms >= 0 : call.timeout_ms > 0,
          "timeout_ms must be above 0");
  require(call.job == 0 ? !call.on_device : !(row.traits & kEngineOnly),
          "a call on a device needs a job, and this method or call can have none");
  for (const View& view : views) {
    require(is_in(kDTypes, view.dtype) && view.count < uint64_t{1} << 56,
            "a view must have a dtype of ops.def, and fewer than 2^56 elements");
    const auto address = reinterpret_cast<uintptr_t>(view.data);
    require(view.count == 0 || call.on_device || (address && !(address & (view.width() - 1))),
            "a view's data must be set, and aligned for its dtype");
    if (view.axis_count > 0 || view.is_split) validate_layout(call, view, ranks);
  }
  if constexpr (row.traits & kTransfers) {
    validate_transfers(call, views, row, ranks);
  } else {
    validate_tensors(call, views, row, rank, ranks);
  }
  envelope = envelope_of(kMethod, call);
}

/// Also fills in the call's envelope. `rank` and `ranks` are the group's.
inline void validate(Call& call, int rank, int ranks, Envelope& envelope) {
  static constexpr void (*kValidators[])(Call&, int, int, Envelope&) = {
#define RANKWISE_METHOD(constant, enumerator, ...) validate_as<Method::enumerator>,
#include "ops.def"
  };
  require(is_in(kMethods, call.method), kNotARow);
  kValidators[call.method](call, rank, ranks, envelope);
}

}  // namespace rankwise
