// The connections made at the start: all of them in a small job, and otherwise those at distances
// that are powers of two, which stay one network however a few ranks are lost.
#include <set>

#include "engine/algorithms/algorithms.h"

namespace rankwise {

Task connect(Channel& channel, const Arguments&) {
  const int rank = channel.rank(), size = channel.size();
  std::set<int> neighbours;
  for (int distance = 1; distance < size; distance += size <= tuning::kTeamSize ? 1 : distance) {
    neighbours.insert((rank + distance) % size);
    neighbours.insert((rank + size - distance) % size);
  }
  Batch& batch = channel.last_batch();
  for (const int neighbour : neighbours) {
    batch.send(neighbour, {}, kObjectTag + 1);
    batch.receive(neighbour, {}, kObjectTag + 1);
  }
  return {};
}

}  // namespace rankwise
