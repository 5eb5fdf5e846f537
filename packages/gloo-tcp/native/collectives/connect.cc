// The connections made at the start: all of them in a small job, and otherwise those at distances
// that are powers of two, which keep the ranks connected even when a few are lost.
#include <set>

#include "collectives/collectives.h"

namespace rankwise {

Task connect(Context& context, const Arguments&) {
  const int rank = context.rank(), size = context.size();
  std::set<int> neighbours;
  for (int distance = 1; distance < size; distance += size <= tuning::kTeamSize ? 1 : distance) {
    neighbours.insert((rank + distance) % size);
    neighbours.insert((rank + size - distance) % size);
  }
  Batch& batch = context.last_batch();
  for (const int neighbour : neighbours) {
    batch.send(neighbour, {}, kConnectTag);
    batch.receive(neighbour, {}, kConnectTag);
  }
  return {};
}

}  // namespace rankwise
