// broadcast: linear within one team, and otherwise a pipelined tree whose nodes are teams. For a
// large tensor the teams between hosts are pairs, which makes that part a binomial tree.
#include "collectives/collectives.h"

namespace rankwise {
namespace {

Task broadcast_direct(Context& context, Bytes data, int root) {
  Batch& batch = context.last_batch();
  if (context.rank() == root) {
    for_each_after(root, context.size(), [&](int to) { batch.send(to, data); });
  } else {
    context.expect(root);
    batch.receive(root, data);
  }
  return {};
}

Task broadcast_segment(Context& context, const Plan& plan, Bytes data, uint32_t step) {
  Batch batch(context);
  for (auto level = plan.rbegin(); level != plan.rend(); ++level) {
    if (level->index != 0) {
      batch.receive(level->team[0], data, step);
      co_await batch;
    } else {
      for (size_t i = 1; i < level->team.size(); i++) batch.send(level->team[i], data, step);
    }
  }
  co_await batch;
}

}  // namespace

Task broadcast(Context& context, const Arguments& arguments) {
  const Bytes data = arguments.tensor();
  const int root = arguments.root();
  if (context.topology().is_one_local_team()) return broadcast_direct(context, data, root);
  const Plan& plan = context.topology().tree(root, data.size() > tuning::kSmallBytes);
  if (plan[0].top) return broadcast_segment(context, plan, data, 0);
  return pipeline(context, data.size(), tuning::kPieceBytes,
                  [&context, &plan, data](size_t first, size_t length, uint32_t step) {
                    return broadcast_segment(context, plan, data.subspan(first, length), step);
                  });
}

}  // namespace rankwise
