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
  /// A plain call's two arrays, or else a list of all the arrays and the label.
  using Arguments = std::array<napi_value, 2>;

  /// `record` has room for any plain call.
  CallReader(napi_env env, const Arguments& arguments, std::span<const double> record)
      : env_(env), arguments_(arguments), record_(record) {}

  void read(Call& call) {
    call.group = at<GroupId>(0) | at<GroupId>(1) << 32;
    call.sequence = at<uint64_t>(2);
    call.timeout_ms = record_[3];
    call.method = at<Method>(4);
    call.dtype = at<DType>(5);
    call.root = at<int>(6);
    call.op = at<ReduceOp>(7);
    call.factor = record_[8];
    const auto tail = at<Tail>(9);
    if (tail == Tail::kLists) return read_lists(call);

    call.label.clear();
    call.input_splits.clear();
    call.output_splits.clear();
    const bool transfer = tail == Tail::kPlainTransfer;
    if (fit(call.inputs, !transfer && record_[10] >= 0))
      read_plain(call.inputs[0], call.dtype, 10, arguments_[0]);
    if (fit(call.outputs, !transfer && record_[12] >= 0))
      read_plain(call.outputs[0], call.dtype, 12, arguments_[1]);
    if (fit(call.parcels, transfer)) {
      Parcel& parcel = call.parcels[0];
      read_plain(parcel.view, at<DType>(12), 10, arguments_[0]);
      parcel.sending = call.method == Method::kSend;
      parcel.peer = at<int>(13);
      parcel.tag = at<uint32_t>(14);
    }
  }

 private:
  enum class Tail { kPlainCollective, kPlainTransfer, kLists };
  static constexpr size_t kHeadLength = 10;

  /// Through a signed integer, which takes one instruction where an unsigned one takes several.
  template <class T>
  T at(size_t position) const {
    return static_cast<T>(static_cast<int64_t>(record_[position]));
  }

  /// Makes the list one item long, or empty.
  static bool fit(auto& list, bool one) {
    if (list.size() != size_t{one}) [[unlikely]]
      list.resize(one);
    return one;
  }

  void read_plain(View& view, DType dtype, size_t position, napi_value array) const {
    view.dtype = dtype;
    view.count = at<size_t>(position);
    view.axes.clear();
    locate(view, array, at<size_t>(position + 1));
  }

  void locate(View& view, napi_value array, size_t offset) const {
    view.data = nullptr;
    if (view.count == 0) return;
    void* data = nullptr;
    napi_get_typedarray_info(env_, array, nullptr, nullptr, &data, nullptr, nullptr);
    if (!data) throw std::invalid_argument("a tensor's memory is gone");
    view.data = static_cast<std::byte*>(data) + offset * width_of(view.dtype);
  }

  [[gnu::noinline]] void read_lists(Call& call) {
    call.label = Napi::String(env_, arguments_[1]).Utf8Value();
    read_list(call.inputs);
    read_list(call.outputs);
    read_list(call.input_splits);
    read_list(call.output_splits);
    read_list(call.parcels);
  }

  template <class T>
  T next() {
    if (position_ == record_.size()) throw std::out_of_range("the call's record ends early");
    return at<T>(position_++);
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
    view.dtype = next<DType>();
    view.count = next<size_t>();
    const auto offset = next<size_t>();
    read_list(view.axes);
    const Napi::Array arrays(env_, arguments_[0]);
    locate(view, view.count == 0 ? nullptr : napi_value{arrays.Get(arrays_read_++)}, offset);
  }

  void read_item(Parcel& parcel) {
    parcel.sending = next<bool>();
    parcel.peer = next<int>();
    parcel.tag = next<uint32_t>();
    read_item(parcel.view);
  }

  napi_env env_;
  const Arguments& arguments_;
  std::span<const double> record_;
  size_t position_ = kHeadLength;
  uint32_t arrays_read_ = 0;
};

}  // namespace rankwise::binding
