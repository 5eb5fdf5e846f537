// allGather: linear up to a team's size, where each rank sends its block to every other. Beyond it,
// the algorithm of Bruck et al. (1997) doubles the blocks that a rank holds in each of log W
// rounds.
#include "collectives/collectives.h"

namespace rankwise {
namespace {

Task all_gather_direct(Context& context, Blocks outputs, ConstBytes input) {
  const int rank = context.rank(), size = context.size();
  Batch& batch = context.last_batch();
  for_each_after(rank, size, [&](int to) { batch.send(to, input); });
  Task own = copy(context, outputs[rank], input);
  receive_from_all(context, [&](int from) { return outputs[from]; });
  return own;
}

Task all_gather_bruck(Context& context, Blocks outputs, ConstBytes input) {
  const int rank = context.rank(), size = context.size();
  co_await copy(context, outputs[rank], input);
  Batch batch(context);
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

Task all_gather(Context& context, Blocks outputs, ConstBytes input) {
  return context.size() <= tuning::kTeamSize ? all_gather_direct(context, outputs, input)
                                             : all_gather_bruck(context, outputs, input);
}

Task all_gather(Context& context, const Arguments& arguments) {
  return all_gather(context, arguments.outputs(), arguments.tensor());
}

}  // namespace rankwise
