// allReduceCoalesced: runs of small tensors are joined and reduced as one. A large one is reduced
// where it lies.
#include "engine/algorithms/algorithms.h"

namespace rankwise {
namespace {

Task reduce_in_runs(Channel& channel, Reduction reduction, std::span<const View> views) {
  do {
    size_t joined = 0, bytes = 0;
    while (joined < views.size() &&
           (joined == 0 || bytes + views[joined].size() <= tuning::kCoalesceBytes)) {
      bytes += views[joined++].size();
    }
    if (joined == 1) {
      co_await all_reduce(channel, reduction, views[0].bytes());
    } else {
      const Buffer buffer = channel.scratch(bytes);
      for (size_t i = 0, at = 0; i < joined; at += views[i++].size())
        copy_bytes(buffer.data() + at, views[i].bytes());
      co_await all_reduce(channel, reduction, buffer.bytes());
      for (size_t i = 0, at = 0; i < joined; at += views[i++].size())
        copy_bytes(views[i].data, buffer.bytes().subspan(at, views[i].size()));
    }
    views = views.subspan(joined);
    co_await channel.pause_after(bytes);
  } while (!views.empty());
}

}  // namespace

Task all_reduce_coalesced(Channel& channel, const Arguments& arguments) {
  return reduce_in_runs(channel, arguments.reduction(), arguments.call.views());
}

}  // namespace rankwise
