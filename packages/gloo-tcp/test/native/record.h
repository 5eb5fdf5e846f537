// A call's record, written from its parts.
#pragma once

#include <span>
#include <vector>

#include "rankwise.h"

namespace rankwise::test {

struct ViewAndLayout : rankwise_view {
  std::vector<rankwise_axis> axes{};
  std::vector<uint64_t> splits{};
};

/// Its allocation ends where it does, so that a read past it is reported.
class Record {
 public:
  explicit Record(const rankwise_call& head, const std::vector<ViewAndLayout>& views = {})
      : bytes_(sizeof head + views.size() * sizeof(rankwise_view)) {
    for (size_t i = 0; i < views.size(); i++) {
      view(i) = views[i];
      view(i).layout = static_cast<uint32_t>(bytes_.size() - sizeof head - i * sizeof view(i));
      view(i).axis_count = static_cast<uint8_t>(views[i].axes.size());
      view(i).is_split = !views[i].splits.empty();
      for (const auto part :
           {std::as_bytes(std::span(views[i].axes)), std::as_bytes(std::span(views[i].splits))})
        bytes_.insert(bytes_.end(), part.begin(), part.end());
    }
    bytes_.shrink_to_fit();
    call() = head;
    call().size = sizeof head;
    call().record_size = static_cast<uint32_t>(bytes_.size());
    call().view_count = static_cast<uint32_t>(views.size());
  }

  rankwise_call& call() { return *reinterpret_cast<rankwise_call*>(bytes_.data()); }
  rankwise_view& view(size_t index) { return reinterpret_cast<rankwise_view*>(&call() + 1)[index]; }

 private:
  std::vector<std::byte> bytes_;
};

}  // namespace rankwise::test
