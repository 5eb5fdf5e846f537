// scatter, linear: each block comes straight from the root, as only its two ends know its length.
#include "collectives/collectives.h"

namespace rankwise {

Task scatter(Context& context, const Arguments& arguments) {
  const int root = arguments.root();
  Batch& batch = context.last_batch();
  if (context.rank() != root) {
    context.expect(root);
    batch.receive(root, arguments.output());
    return {};
  }
  const Blocks inputs = arguments.inputs();
  for_each_after(root, context.size(), [&](int to) { batch.send(to, inputs[to]); });
  return copy(context, arguments.output(), inputs[root]);
}

}  // namespace rankwise
