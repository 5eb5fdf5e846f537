// allToAll, linear: all sends and receives are posted at once. A block is one message, so that its
// sender's and its receiver's lengths are compared.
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
