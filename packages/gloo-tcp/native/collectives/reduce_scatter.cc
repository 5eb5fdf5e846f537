// reduceScatter: linear up to a team's size. Beyond it, Bruck's all-gather run backwards, which is
// recursive halving with peers at cyclic distances, and so works for any number of ranks. In both,
// a segment is the same range of every block.
#include <numeric>

#include "collectives/team_reducer.h"

namespace rankwise {
namespace {

struct Range {
  size_t first, length;

  Bytes of(Bytes block) const { return slice(block, first, length); }
  /// An empty block still takes one message, so that every pair of ranks compares its call.
  bool reaches(Bytes block) const { return first == 0 || first < block.size(); }
};

Task reduce_scatter_direct(Context& context, Reduction reduction, Bytes output, Blocks inputs,
                           Range range, uint32_t step) {
  const int rank = context.rank(), size = context.size();
  Batch sends(context);
  for_each_after(rank, size, [&](int to) {
    if (range.reaches(inputs[to])) sends.send(to, range.of(inputs[to]), step);
  });
  if (range.reaches(output)) {
    std::array<int, tuning::kTeamSize> ranks;
    std::iota(ranks.begin(), ranks.end(), 0);
    TeamReducer reducer(context, reduction, std::span(ranks).first(size), range.of(inputs[rank]),
                        Form::kStored, range.of(output).data(), Form::kStored);
    Batch receives(context);
    reducer.receive(receives, step);
    co_await receives;
    reducer.finish();
  }
  co_await sends;
}

Task reduce_scatter_halving(Context& context, Reduction reduction, Bytes output, Blocks inputs,
                            Range range, uint32_t step) {
  const int rank = context.rank(), size = context.size();
  const size_t stored = reduction.width(Form::kStored), wide = reduction.width(Form::kPartial);
  // Partial results, with the block of rank `rank + i` from `starts[i]` on.
  std::vector<size_t> starts(size + 1);
  for (int i = 0; i < size; i++)
    starts[i + 1] = starts[i] + range.of(inputs[(rank + i) % size]).size() / stored;
  const Buffer partials = context.scratch(starts[size] * wide);
  for (int i = 0; i < size; i++) {
    const Operand block{range.of(inputs[(rank + i) % size]).data(), rank};
    reduction.reduce({&block, 1}, Form::kStored, partials.data() + starts[i] * wide, Form::kPartial,
                     starts[i + 1] - starts[i]);
  }

  for (int held = size; held > 1;) {
    const int kept = static_cast<int>(std::bit_floor(static_cast<unsigned>(held - 1)));
    const Buffer incoming = context.scratch(starts[held - kept] * wide);
    Batch batch(context);
    batch.send((rank + kept) % size,
               partials.bytes().subspan(starts[kept] * wide, (starts[held] - starts[kept]) * wide),
               step);
    batch.receive((rank + size - kept) % size, incoming.bytes(), step);
    co_await batch;
    const std::array operands{Operand{partials.data(), 0}, Operand{incoming.data(), 0}};
    reduction.reduce(operands, Form::kPartial, partials.data(), Form::kPartial,
                     starts[held - kept]);
    held = kept;
  }
  const Operand result{partials.data(), 0};
  reduction.reduce({&result, 1}, Form::kPartial, range.of(output).data(), Form::kStored, starts[1]);
}

}  // namespace

Task reduce_scatter(Context& context, const Arguments& arguments) {
  const Blocks inputs = arguments.inputs();
  const bool direct = context.size() <= tuning::kTeamSize;
  const auto segment = [&context, reduction = arguments.reduction(), output = arguments.output(),
                        inputs, direct](size_t first, size_t length, uint32_t step) {
    return (direct ? reduce_scatter_direct : reduce_scatter_halving)(context, reduction, output,
                                                                     inputs, {first, length}, step);
  };
  size_t longest = 0;
  for (int rank = 0; rank < context.size(); rank++)
    longest = std::max(longest, inputs[rank].size());
  const size_t piece =
      direct ? tuning::kPieceBytes
             : std::max<size_t>(
                   std::bit_floor(tuning::kPieceBytes * tuning::kTeamSize / context.size()), 64);
  return pipeline(context, longest, piece, segment);
}

}  // namespace rankwise
