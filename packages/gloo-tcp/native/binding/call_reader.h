// Reads the call that src/encode.ts has written as numbers. Reading properties of JavaScript
// objects through Node-API would cost more than the whole of a small collective.
#pragma once

#include <napi.h>

#include <array>
#include <stdexcept>

#include "engine/call.h"

namespace rankwise::binding {

class CallReader {
 public:
  /// The first array, the second, and if there is more, a list of the label and the other arrays.
  using Arguments = std::array<napi_value, 3>;

  CallReader(napi_env env, const Arguments& arguments, std::span<const double> record)
      : env_(env), arguments_(arguments), next_(record.data()), end_(next_ + record.size()) {}

  [[gnu::flatten]] void read(Call& call) {
    call.group = next<uint32_t>();
    call.group |= GroupId{next<uint32_t>()} << 32;
    call.method = static_cast<Method>(next<uint8_t>());
    call.sequence = next<uint64_t>();
    call.timeout_ms = next<double>();
    if (next<bool>()) {
      call.label = label();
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
    if (next_ == end_) throw std::out_of_range("the call's record ends early");
    // A signed conversion is one instruction, and an unsigned one several.
    using Through = std::conditional_t<std::is_integral_v<T>, int64_t, T>;
    return static_cast<T>(static_cast<Through>(*next_++));
  }

  [[gnu::noinline]] Napi::Value extra(uint32_t index) const {
    return Napi::Array(env_, arguments_[2]).Get(index);
  }
  [[gnu::noinline]] std::string label() const { return extra(0).As<Napi::String>().Utf8Value(); }

  template <class T>
  [[gnu::noinline]] static void resize(std::vector<T>& list, size_t size) {
    list.resize(size);
  }

  template <class T>
  void read_list(std::vector<T>& list) {
    if (const auto size = next<size_t>(); size != list.size()) resize(list, size);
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
        arrays_read_ < 2 ? arguments_[arrays_read_] : napi_value{extra(arrays_read_ - 1)};
    arrays_read_++;
    void* data = nullptr;
    if (napi_get_typedarray_info(env_, array, nullptr, nullptr, &data, nullptr, nullptr) !=
            napi_ok ||
        !data) {
      throw std::invalid_argument("a tensor's memory is gone");
    }
    return static_cast<std::byte*>(data);
  }

  napi_env env_;
  const Arguments& arguments_;
  const double *next_, *end_;
  uint32_t arrays_read_ = 0;
};

}  // namespace rankwise::binding
