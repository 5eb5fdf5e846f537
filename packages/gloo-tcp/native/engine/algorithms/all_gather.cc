// allGather: direct within a team's size. Beyond it, each round doubles what a rank holds, which
// takes log W rounds and peers and sends no byte twice.
#include "engine/algorithms/algorithms.h"

namespace rankwise {
namespace {

Task gather_directly(Channel& channel, Blocks outputs, ConstBytes input) {
  const int rank = channel.rank(), size = channel.size();
  Batch& batch = channel.last_batch();
  for_each_after(rank, size, [&](int to) { batch.send(to, input); });
  Task own = copy(channel, outputs[rank], input);
  receive_from_all(channel, [&](int from) { return outputs[from]; });
  return own;
}

Task gather_by_doubling(Channel& channel, Blocks outputs, ConstBytes input) {
  const int rank = channel.rank(), size = channel.size();
  co_await copy(channel, outputs[rank], input);
  Batch batch(channel);
  for (int held = 1; held < size; held *= 2) {
    const int from = (rank + held) % size;
    for (int i = 0; i < std::min(held, size - held); i++) {
      batch.send((rank + size - held) % size, outputs[(rank + i) % size]);
      batch.receive(from, outputs[(from + i) % size]);
    }
    co_await batch;
  }
}

}  // namespace

Task all_gather(Channel& channel, Blocks outputs, ConstBytes input) {
  return channel.size() <= tuning::kTeamSize ? gather_directly(channel, outputs, input)
                                             : gather_by_doubling(channel, outputs, input);
}

Task all_gather(Channel& channel, const Arguments& arguments) {
  return all_gather(channel, arguments.outputs(), arguments.tensor());
}

}  // namespace rankwise
