// Point-to-point and object calls: each view is one send or one receive, and all start together.
#include "engine/algorithms/algorithms.h"

namespace rankwise {

Task send_recv(Channel& channel, const Arguments& arguments) {
  const std::span<View> views = arguments.call.views();
  for (View& view : views) {
    if (view.access == View::kWritten && &view == &views.back()) channel.expect(view.peer);
    channel.last_batch().post(view);
  }
  return {};
}

}  // namespace rankwise
