// scan, after Brent and Kung (1982), with teams of consecutive ranks in place of their pairs. Each
// team scans directly, the last members of the teams scan among themselves in the same way, and
// each of those hands its result to the next team. An exclusive scan then shifts by one rank.
#include "collectives/team_reducer.h"
#include "kernels/bits.h"

namespace rankwise {
namespace {

using tuning::kTeamSize;

/// Those that take part in one level: every `stride`th of the first `ranks` ranks.
struct Participants {
  int ranks, stride;

  int count() const { return ranks / stride; }
  int rank_at(int index) const { return (index + 1) * stride - 1; }
  int index_of(int rank) const { return rank / stride; }
};

/// Each member sends its input to the later ones, and reduces the earlier ones' with its own.
Task scan_team(Context& context, Reduction reduction, Participants level, Bytes in, Form from,
               Bytes out, Form to, uint32_t step) {
  const int index = level.index_of(context.rank()), first = index - index % kTeamSize;
  Batch batch(context);
  for (int later = index + 1; later < std::min(first + kTeamSize, level.count()); later++)
    batch.send(level.rank_at(later), in, step);
  std::array<int, kTeamSize> team;
  for (int member = first; member <= index; member++) team[member - first] = level.rank_at(member);
  TeamReducer reducer(context, reduction, std::span(team).first(index - first + 1), in, from,
                      out.data(), to);
  // The result may overwrite the input, so it must not be written while that is still being sent.
  reducer.receive(batch, step, /*defer_output=*/!batch.done());
  co_await batch;
  reducer.finish();
}

Task scan_level(Context& context, Reduction reduction, Participants level, Bytes data, Form form,
                uint32_t step);

Task scan_across_teams(Context& context, Reduction reduction, Participants level, Bytes data,
                       Form form, uint32_t step) {
  const int rank = context.rank(), index = level.index_of(rank), place = index % kTeamSize;
  const size_t count = data.size() / reduction.width(form);
  const Buffer buffer = context.scratch(count * reduction.width(Form::kPartial));
  const Bytes partial = buffer.bytes();
  co_await scan_team(context, reduction, level, data, form, partial, Form::kPartial, step);

  // The previous team's last member has the reduction of all that come before this team.
  const std::array pair{level.rank_at(index - place - 1), rank};
  const bool is_last = place == kTeamSize - 1, is_complete = is_last || index == place;
  TeamReducer reducer(context, reduction, std::span(pair).last(is_complete ? 1 : 2), partial,
                      Form::kPartial, data.data(), form);
  Batch batch(context);
  if (is_last) {
    co_await scan_level(context, reduction, {level.ranks, level.stride * kTeamSize}, partial,
                        Form::kPartial, step + 2);
    for (int later = index + 1; later < std::min(index + kTeamSize, level.count()); later++)
      batch.send(level.rank_at(later), partial, step + 1);
  }
  reducer.receive(batch, step + 1);
  co_await batch;
  reducer.finish();
}

Task scan_level(Context& context, Reduction reduction, Participants level, Bytes data, Form form,
                uint32_t step) {
  return level.count() <= kTeamSize
             ? scan_team(context, reduction, level, data, form, data, form, step)
             : scan_across_teams(context, reduction, level, data, form, step);
}

Task scan_and_shift(Context& context, Reduction reduction, DType dtype, ReduceOp op, Bytes data,
                    uint32_t step) {
  const int rank = context.rank(), last = context.size() - 1;
  const Buffer shifted = rank > 0 && rank < last ? context.scratch(data.size()) : Buffer();
  Batch batch(context);
  if (rank > 0) batch.receive(rank - 1, rank < last ? shifted.bytes() : data, step);
  if (rank < last) {
    co_await scan_level(context, reduction, {last, 1}, data, Form::kStored, step + 1);
    batch.send(rank + 1, data, step);
  }
  co_await batch;
  if (rank == 0) {
    with_bits_of(dtype, [&]<class Bits>(Bits) {
      std::fill_n(reinterpret_cast<Bits*>(data.data()), data.size() / sizeof(Bits),
                  static_cast<Bits>(identity_bits(dtype, op)));
    });
  } else if (rank < last) {
    copy_bytes(data.data(), shifted.bytes());
  }
}

}  // namespace

Task scan(Context& context, const Arguments& arguments) {
  const Bytes data = arguments.tensor();
  const DType dtype{arguments.call.dtype};
  const ReduceOp op{arguments.call.op};
  const bool is_exclusive = arguments.call.method == RANKWISE_SCAN_EXCLUSIVE;
  // An average is over the ranks up to this one.
  const Reduction reduction(dtype, op, context.rank() + 1, arguments.factors);
  const auto segment = [=, &context](size_t first, size_t length, uint32_t step) {
    const Bytes part = data.subspan(first, length);
    return is_exclusive
               ? scan_and_shift(context, reduction, dtype, op, part, step)
               : scan_level(context, reduction, {context.size(), 1}, part, Form::kStored, step);
  };
  return pipeline(context, data.size(), tuning::kPieceBytes, segment);
}

}  // namespace rankwise
