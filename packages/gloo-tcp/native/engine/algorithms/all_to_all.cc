// allToAll, and gather and scatter, which are one column and one row of it. Each block goes
// directly and whole, since only its two ends know its length and must compare it.
#include "engine/algorithms/algorithms.h"

namespace rankwise {

Task all_to_all(Channel& channel, Blocks outputs, Blocks inputs) {
  const int rank = channel.rank(), size = channel.size();
  Batch batch(channel);
  // Staggered, so that the ranks do not all start on the same one.
  for (int distance = 1; distance < size; distance++) {
    const int to = (rank + distance) % size, from = (rank + size - distance) % size;
    batch.send(to, inputs[to]);
    batch.receive(from, outputs[from]);
  }
  co_await copy(channel, outputs[rank], inputs[rank]);
  co_await batch;
}

Task gather(Channel& channel, Blocks outputs, ConstBytes input, int root) {
  Batch batch(channel);
  if (channel.rank() != root) {
    batch.send(root, input);
  } else {
    for (int from = 0; from < channel.size(); from++) {
      if (from != root) batch.receive(from, outputs[from]);
    }
    co_await copy(channel, outputs[root], input);
  }
  co_await batch;
}

Task scatter(Channel& channel, Bytes output, Blocks inputs, int root) {
  Batch batch(channel);
  if (channel.rank() != root) {
    batch.receive(root, output);
  } else {
    for (int to = 0; to < channel.size(); to++) {
      if (to != root) batch.send(to, inputs[to]);
    }
    co_await copy(channel, output, inputs[root]);
  }
  co_await batch;
}

}  // namespace rankwise
