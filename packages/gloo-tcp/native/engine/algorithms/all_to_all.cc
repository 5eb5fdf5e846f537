// allToAll, and gather and scatter, which are one column and one row of it. Each block goes
// directly and whole, since only its two ends know its length and must compare it.
#include "engine/algorithms/algorithms.h"

namespace rankwise {

Task all_to_all(Channel& channel, const Arguments& arguments) {
  const int rank = channel.rank(), size = channel.size();
  const Blocks outputs = arguments.outputs(), inputs = arguments.inputs();
  Batch& batch = channel.last_batch();
  for_each_after(rank, size, [&](int to) { batch.send(to, inputs[to]); });
  Task own = copy(channel, outputs[rank], inputs[rank]);
  receive_from_all(channel, [&](int from) { return outputs[from]; });
  return own;
}

Task gather(Channel& channel, const Arguments& arguments) {
  const int root = arguments.root();
  Batch& batch = channel.last_batch();
  if (channel.rank() != root) {
    batch.send(root, arguments.tensor());
    return {};
  }
  const Blocks outputs = arguments.outputs();
  Task own = copy(channel, outputs[root], arguments.tensor());
  receive_from_all(channel, [&](int from) { return outputs[from]; });
  return own;
}

Task scatter(Channel& channel, const Arguments& arguments) {
  const int root = arguments.root();
  Batch& batch = channel.last_batch();
  if (channel.rank() != root) {
    channel.expect(root);
    batch.receive(root, arguments.output());
    return {};
  }
  const Blocks inputs = arguments.inputs();
  for_each_after(root, channel.size(), [&](int to) { batch.send(to, inputs[to]); });
  return copy(channel, arguments.output(), inputs[root]);
}

}  // namespace rankwise
