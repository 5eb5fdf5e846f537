// What a caller asks the engine to do. Arguments are already valid; ranks are relative to the
// group.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace rankwise {

using Bytes = std::span<std::byte>;
using ConstBytes = std::span<const std::byte>;
using GroupId = uint64_t;

inline constexpr int kAnyRank = -1;

// The values of these three enums are on the wire, and src/encode.ts repeats them.

enum class DType : uint8_t {
  kFloat32,
  kFloat64,
  kFloat16,
  kBfloat16,
  kInt8,
  kUint8,
  kInt16,
  kUint16,
  kInt32,
  kUint32,
  kInt64,
  kUint64,
  kBool,
};

enum class ReduceOp : uint8_t { kSum, kAvg, kProduct, kMin, kMax, kAnd, kOr, kXor, kPremulSum };

enum class Method : uint8_t {
  kAllReduce,
  kAllReduceCoalesced,
  kReduce,
  kBroadcast,
  kAllGather,
  kAllGatherSingle,
  kGather,
  kScatter,
  kReduceScatter,
  kReduceScatterSingle,
  kAllToAll,
  kAllToAllSingle,
  kBarrier,
  kBroadcastObject,
  kAllGatherObject,
  kGatherObject,
  kScatterObject,
  kSendObject,
  kRecvObject,
  kSend,
  kRecv,
  kBatchSendRecv,
  kConnect,
  kClose,
  /// Stands for a collective that never came to this engine.
  kSkipped,
};

constexpr size_t width_of(DType dtype) {
  constexpr uint8_t kWidths[] = {4, 8, 2, 2, 1, 1, 2, 2, 4, 4, 8, 8, 1};
  return kWidths[static_cast<size_t>(dtype)];
}

constexpr bool carries_objects(Method method) {
  return method >= Method::kBroadcastObject && method <= Method::kRecvObject;
}

struct Axis {
  size_t length;
  ptrdiff_t stride;  ///< In elements.
};

struct View {
  std::byte* data = nullptr;  ///< The first element.
  size_t count = 0;
  DType dtype = DType::kUint8;
  std::vector<Axis> axes;  ///< Outermost first. Empty if the elements are contiguous.

  size_t bytes() const { return count * width_of(dtype); }
};

/// One send or receive of a point-to-point or object call.
struct Parcel {
  bool sending = false;
  int peer = 0;  ///< `kAnyRank` is replaced by the sender.
  uint32_t tag = 0;
  View view;
  std::vector<std::byte> object;  ///< Where an object is received, since its size is not known.
};

struct Call {
  GroupId group = 0;
  Method method = Method::kBarrier;
  uint64_t sequence = 0;  ///< A collective's number in its group, from 1. Otherwise 0.
  DType dtype = DType::kUint8;
  ReduceOp op = ReduceOp::kSum;
  double factor = 1;
  int root = 0;
  double timeout_ms = 0;
  std::string label;
  /// allReduce and allReduceCoalesced work in place, and have only `inputs`.
  std::vector<View> inputs, outputs;
  std::vector<size_t> input_splits, output_splits;
  std::vector<Parcel> parcels;

  size_t bytes() const {
    size_t total = 0;
    for (const View& view : inputs) total += view.bytes();
    for (const View& view : outputs) total += view.bytes();
    for (const Parcel& parcel : parcels) total += parcel.view.bytes();
    return total;
  }
};

}  // namespace rankwise
