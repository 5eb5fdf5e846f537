// Reads the call that src/encode.ts has written as numbers. Reading properties of JavaScript
// objects through Node-API would cost more than the whole of a small collective.
#pragma once

#include <napi.h>

#include <stdexcept>

#include "engine/call.h"

namespace rankwise::binding {

class CallReader {
 public:
  /// The arguments are the first array, the second, the label, and a list of all the arrays.
  CallReader(const Napi::CallbackInfo& info, std::span<const double> record)
      : info_(info), record_(record) {}

  void read(Call& call) {
    call.group = next<uint32_t>();
    call.group |= GroupId{next<uint32_t>()} << 32;
    call.method = static_cast<Method>(next<uint8_t>());
    call.sequence = next<uint64_t>();
    call.timeout_ms = next<double>();
    if (next<bool>()) {
      call.label = info_[2].As<Napi::String>().Utf8Value();
    } else {
      call.label.clear();
    }
    call.root = next<int>();
    call.dtype = static_cast<DType>(next<uint8_t>());
    call.op = static_cast<ReduceOp>(next<uint8_t>());
    call.factor = next<double>();
    read_list(call.inputs);
    read_list(call.outputs);
    read_list(call.input_splits);
    read_list(call.output_splits);
    read_list(call.parcels);
  }

 private:
  template <class T>
  T next() {
    if (position_ == record_.size()) throw std::out_of_range("the call's record ends early");
    return static_cast<T>(record_[position_++]);
  }

  template <class T>
  void read_list(std::vector<T>& list) {
    list.resize(next<size_t>());
    for (T& item : list) read_item(item);
  }

  void read_item(size_t& number) { number = next<size_t>(); }

  void read_item(Axis& axis) {
    axis.length = next<size_t>();
    axis.stride = next<ptrdiff_t>();
  }

  void read_item(View& view) {
    view.dtype = static_cast<DType>(next<uint8_t>());
    view.count = next<size_t>();
    const auto offset = next<size_t>();
    read_list(view.axes);
    view.data = view.count == 0 ? nullptr : next_array() + offset * width_of(view.dtype);
  }

  void read_item(Parcel& parcel) {
    parcel.sending = next<bool>();
    parcel.peer = next<int>();
    parcel.tag = next<uint32_t>();
    read_item(parcel.view);
  }

  std::byte* next_array() {
    const napi_value array =
        arrays_read_ < 2 ? info_[arrays_read_] : info_[3].As<Napi::Array>().Get(arrays_read_);
    arrays_read_++;
    void* data = nullptr;
    if (napi_get_typedarray_info(info_.Env(), array, nullptr, nullptr, &data, nullptr, nullptr) !=
            napi_ok ||
        !data) {
      throw std::invalid_argument("a tensor's memory is gone");
    }
    return static_cast<std::byte*>(data);
  }

  const Napi::CallbackInfo& info_;
  std::span<const double> record_;
  size_t position_ = 0;
  uint32_t arrays_read_ = 0;
};

}  // namespace rankwise::binding
