// allReduce as a reduce-scatter and then an all-gather, after Rabenseifner (2004). His algorithm
// halves and doubles between pairs. This one goes by teams: a direct reduce-scatter within each,
// the same between the teams on each share, then all-gathers back down. With one share, it is a
// reduce up a tree and a broadcast down it.
#include "collectives/team_reducer.h"

namespace rankwise {
namespace {

/// One round: each member sends its whole input to every other. All reduce in the same order, and
/// so get the same bits.
Task exchange(Context& context, Reduction reduction, const Level& level, ConstBytes in, Form form,
              Bytes out, uint32_t step) {
  Batch sends(context);
  for_each_after(level.index, static_cast<int>(level.team.size()),
                 [&](int index) { sends.send(level.team[index], in, step); });
  TeamReducer reducer(context, reduction, level.team, in, form, out.data(), Form::kStored);
  Batch receives(context);
  // The result overwrites the input, so it must not be written while that is still being sent.
  reducer.receive(receives, step, /*defer_output=*/!sends.done());
  co_await receives;
  co_await sends;
  reducer.finish();
}

Task all_reduce_level(Context& context, Reduction reduction, const Level* level, ConstBytes in,
                      Form form, Bytes out, uint32_t step);

Task reduce_scatter_then_gather(Context& context, Reduction reduction, const Level* level,
                                ConstBytes in, Form form, Bytes out, uint32_t step) {
  const std::vector<int>& team = level->team;
  const int index = level->index, shares = level->shares;
  const size_t count = out.size() / reduction.width(Form::kStored);
  // Shares start on cache lines.
  const size_t per_share = ((count + shares - 1) / shares + 63) / 64 * 64;
  const auto share = [&](auto bytes, Form of, int owner) {
    return slice(bytes, owner * per_share * reduction.width(of), per_share * reduction.width(of));
  };

  // A share's result may overwrite its input, since the owner needs all of that input first.
  Batch others(context);
  for (int i = 1; i <= shares; i++) {
    const int owner = (index + i) % shares;
    if (owner == index) continue;
    others.send(team[owner], share(in, form, owner), step);
    others.receive(team[owner], share(out, Form::kStored, owner), step + 1);
  }

  if (index < shares) {
    const Bytes result = share(out, Form::kStored, index);
    const size_t elements = result.size() / reduction.width(Form::kStored);
    const Buffer partial =
        level->top ? Buffer() : context.scratch(elements * reduction.width(Form::kPartial));
    TeamReducer reducer(context, reduction, team, share(in, form, index), form,
                        level->top ? result.data() : partial.data(),
                        level->top ? Form::kStored : Form::kPartial);
    Batch own(context);
    reducer.receive(own, step);
    co_await own;
    reducer.finish();
    if (!level->top) {
      co_await all_reduce_level(context, reduction, level + 1, partial.bytes(), Form::kPartial,
                                result, step + 2);
    }
    for_each_after(index, static_cast<int>(team.size()),
                   [&](int member) { others.send(team[member], result, step + 1); });
  }
  co_await others;
}

Task all_reduce_level(Context& context, Reduction reduction, const Level* level, ConstBytes in,
                      Form form, Bytes out, uint32_t step) {
  // Between two ranks an exchange sends no more than the two rounds would.
  const size_t others = level->team.size() - 1;
  const bool is_pair = others == 1 && form == Form::kStored;
  if (level->top && (is_pair || in.size() * others <= tuning::kExchangeBytes)) {
    return exchange(context, reduction, *level, in, form, out, step);
  }
  return reduce_scatter_then_gather(context, reduction, level, in, form, out, step);
}

}  // namespace

Task all_reduce(Context& context, Reduction reduction, Bytes data) {
  Topology& topology = context.topology();
  const bool small = data.size() <= tuning::kSmallBytes && !topology.spread()[0].top;
  const Level* const bottom = (small ? topology.tree(0) : topology.spread()).data();
  const auto segment = [&context, reduction, bottom, data](size_t first, size_t length,
                                                           uint32_t step) {
    const Bytes part = data.subspan(first, length);
    return all_reduce_level(context, reduction, bottom, part, Form::kStored, part, step);
  };
  const size_t segment_bytes =
      topology.spans_hosts() ? bottom->shares * tuning::kPieceBytes : tuning::kLocalSegmentBytes;
  return pipeline(context, data.size(), segment_bytes, segment);
}

Task all_reduce(Context& context, const Arguments& arguments) {
  return all_reduce(context, arguments.reduction(), arguments.tensor());
}

}  // namespace rankwise
