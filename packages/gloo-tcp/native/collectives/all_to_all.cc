// allToAll by direct exchange. Each block goes whole, since its two ends must compare its length.
#include "collectives/collectives.h"

namespace rankwise {

Task all_to_all(Context& context, const Arguments& arguments) {
  const int rank = context.rank(), size = context.size();
  const Blocks outputs = arguments.outputs(), inputs = arguments.inputs();
  Batch& batch = context.last_batch();
  for_each_after(rank, size, [&](int to) { batch.send(to, inputs[to]); });
  Task own = copy(context, outputs[rank], inputs[rank]);
  receive_from_all(context, [&](int from) { return outputs[from]; });
  return own;
}

}  // namespace rankwise
