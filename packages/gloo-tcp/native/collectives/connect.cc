// Makes the first connections, by sending an empty message over each.
#include "collectives/collectives.h"

namespace rankwise {

Task connect(Context& context, const Arguments&) {
  Batch& batch = context.last_batch();
  for (const int neighbour : first_neighbours(context.rank(), context.size())) {
    batch.send(neighbour, {}, kConnectTag);
    batch.receive(neighbour, {}, kConnectTag);
  }
  return {};
}

}  // namespace rankwise
