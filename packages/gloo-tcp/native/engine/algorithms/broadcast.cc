// broadcast: down a tree, in segments if it is deep enough for them to overlap.
#include "engine/algorithms/algorithms.h"

namespace rankwise {
namespace {

Task broadcast_directly(Channel& channel, Bytes data, int root) {
  Batch& batch = channel.last_batch();
  if (channel.rank() == root) {
    for_each_after(root, channel.size(), [&](int to) { batch.send(to, data); });
  } else {
    channel.expect(root);
    batch.receive(root, data);
  }
  return {};
}

Task broadcast_segment(Channel& channel, const Plan& plan, Bytes data, uint32_t step) {
  Batch batch(channel);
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

Task broadcast(Channel& channel, const Arguments& arguments) {
  const Bytes data = arguments.tensor();
  const int root = arguments.root();
  if (channel.topology().is_one_local_team()) return broadcast_directly(channel, data, root);
  const Plan& plan = channel.topology().tree(root, data.size() > tuning::kSmallBytes);
  if (plan[0].top) return broadcast_segment(channel, plan, data, 0);
  return pipeline(channel, data.size(), tuning::kPieceBytes,
                  [&channel, &plan, data](size_t first, size_t length, uint32_t step) {
                    return broadcast_segment(channel, plan, data.subspan(first, length), step);
                  });
}

}  // namespace rankwise
