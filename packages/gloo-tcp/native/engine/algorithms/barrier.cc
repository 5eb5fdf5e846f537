// barrier: within one team each rank tells every other. Beyond it, an allReduce of nothing.
#include "engine/algorithms/algorithms.h"

namespace rankwise {

Task barrier(Channel& channel, const Arguments& arguments) {
  if (!channel.topology().is_one_local_team())
    return all_reduce(channel, arguments.reduction(), {});
  Batch& batch = channel.last_batch();
  for_each_after(channel.rank(), channel.size(), [&](int to) { batch.send(to, {}); });
  receive_from_all(channel, [](int) { return Bytes(); });
  return {};
}

}  // namespace rankwise
