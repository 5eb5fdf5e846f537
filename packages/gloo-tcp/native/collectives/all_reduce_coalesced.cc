// allReduceCoalesced: runs of small tensors are joined and reduced as one. A large one is reduced
// in place.
#include "collectives/collectives.h"

namespace rankwise {
namespace {

Task reduce_in_runs(Context& context, Reduction reduction, std::span<const View> views) {
  do {
    size_t joined = 0, bytes = 0;
    while (joined < views.size() &&
           (joined == 0 || bytes + views[joined].size() <= tuning::kCoalesceBytes)) {
      bytes += views[joined++].size();
    }
    if (joined == 1) {
      co_await all_reduce(context, reduction, views[0].bytes());
    } else {
      const Buffer buffer = context.scratch(bytes);
      for (size_t i = 0, at = 0; i < joined; at += views[i++].size())
        copy_bytes(buffer.data() + at, views[i].bytes());
      co_await all_reduce(context, reduction, buffer.bytes());
      for (size_t i = 0, at = 0; i < joined; at += views[i++].size())
        copy_bytes(views[i].first(), buffer.bytes().subspan(at, views[i].size()));
    }
    views = views.subspan(joined);
    co_await context.pause_after(bytes);
  } while (!views.empty());
}

}  // namespace

Task all_reduce_coalesced(Context& context, const Arguments& arguments) {
  return reduce_in_runs(context, arguments.reduction(), arguments.call.views());
}

}  // namespace rankwise
