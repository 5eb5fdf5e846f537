// gather, linear: each block goes straight to the root, since only its two ends know its length.
#include "collectives/collectives.h"

namespace rankwise {

Task gather(Context& context, const Arguments& arguments) {
  const int root = arguments.root();
  Batch& batch = context.last_batch();
  if (context.rank() != root) {
    batch.send(root, arguments.tensor());
    return {};
  }
  const Blocks outputs = arguments.outputs();
  Task own = copy(context, outputs[root], arguments.tensor());
  receive_from_all(context, [&](int from) { return outputs[from]; });
  return own;
}

}  // namespace rankwise
