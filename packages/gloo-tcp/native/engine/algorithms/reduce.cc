// reduce: segments flow up a tree. Partial results live in scratch memory, so only the root's
// tensor changes.
#include "engine/algorithms/team_fold.h"

namespace rankwise {
namespace {

Task reduce_segment(Channel& channel, Reduction reduction, const Plan& plan, Bytes data,
                    uint32_t step) {
  Buffer partial;
  ConstBytes so_far = data;
  Form form = Form::kStored;
  for (const Level& level : plan) {
    if (level.index != 0) {
      Batch batch(channel);
      batch.send(level.team[0], so_far, step);
      co_await batch;
      break;
    }
    if (!level.top && form == Form::kStored) {
      partial =
          channel.scratch(data.size() / reduction.width(form) * reduction.width(Form::kPartial));
    }
    TeamFold fold(channel, reduction, level.team, so_far, form,
                  level.top ? data.data() : partial.data(),
                  level.top ? Form::kStored : Form::kPartial);
    Batch batch(channel);
    fold.receive(batch, step);
    co_await batch;
    fold.finish();
    so_far = partial.bytes();
    form = Form::kPartial;
  }
}

}  // namespace

Task reduce(Channel& channel, const Arguments& arguments) {
  const Bytes data = arguments.tensor();
  const Plan& plan = channel.topology().tree(arguments.root(), data.size() > tuning::kSmallBytes);
  const auto segment = [&channel, reduction = arguments.reduction(), &plan, data](
                           size_t first, size_t length, uint32_t step) {
    return reduce_segment(channel, reduction, plan, data.subspan(first, length), step);
  };
  return pipeline(channel, data.size(), tuning::kPieceBytes, segment);
}

}  // namespace rankwise
