// barrier: in one team on one host, each rank sends an empty message to every other. Otherwise it
// is an empty allReduce, which makes it a tree barrier.
#include "collectives/collectives.h"

namespace rankwise {

Task barrier(Context& context, const Arguments& arguments) {
  if (!context.topology().is_one_local_team())
    return all_reduce(context, arguments.reduction(), {});
  Batch& batch = context.last_batch();
  for_each_after(context.rank(), context.size(), [&](int to) { batch.send(to, {}); });
  receive_from_all(context, [](int) { return Bytes(); });
  return {};
}

}  // namespace rankwise
