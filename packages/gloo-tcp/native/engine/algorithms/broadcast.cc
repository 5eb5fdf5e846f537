// broadcast: down a tree, in segments if it is deep enough for them to overlap.
#include "engine/algorithms/algorithms.h"

namespace rankwise {
namespace {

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

Task broadcast(Channel& channel, Bytes data, int root) {
  const Plan& plan = channel.topology().tree(root, data.size() > tuning::kSmallBytes);
  if (plan[0].top || data.size() <= tuning::kPieceBytes)
    return broadcast_segment(channel, plan, data, 0);
  return pipeline(channel, data.size(), tuning::kPieceBytes,
                  [&channel, &plan, data](size_t first, size_t length, uint32_t step) {
                    return broadcast_segment(channel, plan, data.subspan(first, length), step);
                  });
}

}  // namespace rankwise
