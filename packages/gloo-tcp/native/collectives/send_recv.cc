// Point-to-point and object calls: each view is one send or one receive, and all start together.
#include "collectives/collectives.h"

namespace rankwise {

Task send_recv(Context& context, const Arguments& arguments) {
  const std::span<View> views = arguments.call.views();
  const bool must_receive = !has(Method{arguments.call.method}, kMayGiveUp);
  for (View& view : views) {
    if (view.access == RANKWISE_WRITTEN && &view == &views.back() && must_receive)
      context.expect(view.peer);
    context.last_batch().post(view);
  }
  return {};
}

}  // namespace rankwise
