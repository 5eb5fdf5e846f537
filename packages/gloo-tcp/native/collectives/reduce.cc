// reduce: a pipelined tree, the reverse of broadcast's. Partial results are kept in scratch memory,
// so only the root's tensor changes.
#include "collectives/team_reducer.h"

namespace rankwise {
namespace {

Task reduce_segment(Context& context, Reduction reduction, const Plan& plan, Bytes data,
                    uint32_t step) {
  Buffer partial;
  ConstBytes so_far = data;
  Form form = Form::kStored;
  for (const Level& level : plan) {
    if (level.index != 0) {
      Batch batch(context);
      batch.send(level.team[0], so_far, step);
      co_await batch;
      break;
    }
    if (!level.top && form == Form::kStored) {
      partial =
          context.scratch(data.size() / reduction.width(form) * reduction.width(Form::kPartial));
    }
    TeamReducer reducer(context, reduction, level.team, so_far, form,
                        level.top ? data.data() : partial.data(),
                        level.top ? Form::kStored : Form::kPartial);
    Batch batch(context);
    reducer.receive(batch, step);
    co_await batch;
    reducer.finish();
    so_far = partial.bytes();
    form = Form::kPartial;
  }
}

}  // namespace

Task reduce(Context& context, const Arguments& arguments) {
  const Bytes data = arguments.tensor();
  const Plan& plan = context.topology().tree(arguments.root(), data.size() > tuning::kSmallBytes);
  const auto segment = [&context, reduction = arguments.reduction(), &plan, data](
                           size_t first, size_t length, uint32_t step) {
    return reduce_segment(context, reduction, plan, data.subspan(first, length), step);
  };
  return pipeline(context, data.size(), tuning::kPieceBytes, segment);
}

}  // namespace rankwise
