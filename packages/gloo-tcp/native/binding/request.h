// An operation on JavaScript's arrays.
#pragma once

#include <napi.h>

#include <array>
#include <forward_list>
#include <stdexcept>

#include "binding/held_memory.h"
#include "engine/group/operation.h"

namespace rankwise::binding {

/// The arrays of the shared record's views. If its size is 0: a list of arrays, and a longer
/// record.
using Arrays = std::array<napi_value, 2>;

class Request : public Operation {
 public:
  /// In the record that JavaScript wrote, a view's `data` is its offset in its array, in elements.
  void load(napi_env env, const Call& record, const Arrays& arrays) {
    reports_receives_ = has(record.envelope.method, kObjects);
    const std::span<View> views = Operation::load(record_of(env, record, arrays)).views();
    for (uint32_t index = 0; View & view : views) {
      reports_receives_ |= view.peer == kAnyRank;
      void* start = nullptr;
      if (view.count > 0) {
        napi_get_typedarray_info(env, array_of(env, record, arrays, index), nullptr, nullptr,
                                 &start, nullptr, nullptr);
        if (!start) throw std::invalid_argument("a tensor's memory is gone");
      }
      const auto offset = reinterpret_cast<uintptr_t>(view.data);
      view.data = static_cast<std::byte*>(start) + offset * width_of(view.dtype);
      index++;
    }
  }

  /// Whether JavaScript has more to learn than that it has ended.
  bool has_outcome() const { return reports_receives_ || failure; }

  void hold_memory(napi_env env, const Call& record, const Arrays& arrays) {
    for (uint32_t index = 0; index < record.view_count; index++) {
      HeldMemory memory = rankwise::hold_memory(env, array_of(env, record, arrays, index));
      (index == 0 ? first_memory_ : other_memory_.emplace_front()) = std::move(memory);
    }
  }

  void release_memory() {
    first_memory_ = nullptr;
    other_memory_.clear();
  }

  uint32_t ticket = 0;

 private:
  static ConstBytes record_of(napi_env env, const Call& record, const Arrays& arrays) {
    if (record.size > 0) [[likely]]
      return {reinterpret_cast<const std::byte*>(&record), record.size};
    const Napi::Uint8Array longer(env, arrays[1]);
    return std::as_bytes(std::span(longer.Data(), longer.ElementLength()));
  }

  static napi_value array_of(napi_env env, const Call& record, const Arrays& arrays,
                             uint32_t index) {
    if (record.size > 0) [[likely]]
      return arrays[index];
    return Napi::Array(env, arrays[0]).Get(index);
  }

  bool reports_receives_ = false;
  // Apart, so that a call with one tensor allocates nothing for it.
  HeldMemory first_memory_;
  std::forward_list<HeldMemory> other_memory_;
};

}  // namespace rankwise::binding
