// allReduce: a reduce-scatter within each team, the same again between the teams on each share,
// then an all-gather back down. With one team that is the direct algorithm, and with one lane it is
// a tree.
#include "engine/algorithms/team_fold.h"

namespace rankwise {
namespace {

/// One round: everyone sends everything, and all fold in the same order to the same bits.
Task exchange(Channel& channel, Reduction reduction, const Level& level, ConstBytes in, Form form,
              Bytes out, uint32_t step) {
  Batch sends(channel);
  for_each_after(level.index, static_cast<int>(level.team.size()),
                 [&](int index) { sends.send(level.team[index], in, step); });
  TeamFold fold(channel, reduction, level.team, in, form, out.data(), Form::kStored);
  Batch receives(channel);
  // The result replaces what is still being sent.
  fold.receive(receives, step, /*hold_back=*/!sends.done());
  co_await receives;
  co_await sends;
  fold.finish();
}

Task reduce_from(Channel& channel, Reduction reduction, const Level* level, ConstBytes in,
                 Form form, Bytes out, uint32_t step);

Task scatter_then_gather(Channel& channel, Reduction reduction, const Level* level, ConstBytes in,
                         Form form, Bytes out, uint32_t step) {
  const std::vector<int>& team = level->team;
  const int index = level->index, lanes = level->lanes;
  const size_t count = out.size() / reduction.width(Form::kStored);
  // Shares start on cache lines.
  const size_t per_lane = ((count + lanes - 1) / lanes + 63) / 64 * 64;
  const auto share = [&](auto bytes, Form of, int lane) {
    return slice(bytes, lane * per_lane * reduction.width(of), per_lane * reduction.width(of));
  };

  // A share's result may land where it was sent from: it cannot come before the send is through.
  Batch others(channel);
  for (int i = 1; i <= lanes; i++) {
    const int lane = (index + i) % lanes;
    if (lane == index) continue;
    others.send(team[lane], share(in, form, lane), step);
    others.receive(team[lane], share(out, Form::kStored, lane), step + 1);
  }

  if (index < lanes) {
    const Bytes result = share(out, Form::kStored, index);
    const size_t elements = result.size() / reduction.width(Form::kStored);
    const Buffer partial =
        level->top ? Buffer() : channel.scratch(elements * reduction.width(Form::kPartial));
    TeamFold fold(channel, reduction, team, share(in, form, index), form,
                  level->top ? result.data() : partial.data(),
                  level->top ? Form::kStored : Form::kPartial);
    Batch own(channel);
    fold.receive(own, step);
    co_await own;
    fold.finish();
    if (!level->top) {
      co_await reduce_from(channel, reduction, level + 1, partial.bytes(), Form::kPartial, result,
                           step + 2);
    }
    for_each_after(index, static_cast<int>(team.size()),
                   [&](int member) { others.send(team[member], result, step + 1); });
  }
  co_await others;
}

Task reduce_from(Channel& channel, Reduction reduction, const Level* level, ConstBytes in,
                 Form form, Bytes out, uint32_t step) {
  // Between two ranks an exchange sends no more than the two rounds would.
  const size_t others = level->team.size() - 1;
  const bool is_pair = others == 1 && form == Form::kStored;
  if (level->top && (is_pair || in.size() * others <= tuning::kExchangeBytes)) {
    return exchange(channel, reduction, *level, in, form, out, step);
  }
  return scatter_then_gather(channel, reduction, level, in, form, out, step);
}

}  // namespace

Task all_reduce(Channel& channel, Reduction reduction, Bytes data) {
  Topology& topology = channel.topology();
  const bool small = data.size() <= tuning::kSmallBytes && !topology.spread()[0].top;
  const Level* const bottom = (small ? topology.tree(0) : topology.spread()).data();
  const auto segment = [&channel, reduction, bottom, data](size_t first, size_t length,
                                                           uint32_t step) {
    const Bytes part = data.subspan(first, length);
    return reduce_from(channel, reduction, bottom, part, Form::kStored, part, step);
  };
  const size_t segment_bytes =
      topology.spans_hosts() ? bottom->lanes * tuning::kPieceBytes : tuning::kLocalSegmentBytes;
  return pipeline(channel, data.size(), segment_bytes, segment);
}

Task all_reduce(Channel& channel, const Arguments& arguments) {
  return all_reduce(channel, arguments.reduction(), arguments.tensor());
}

}  // namespace rankwise
