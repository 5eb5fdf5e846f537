// The enums and tables that come from ops.def.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>

#include "include/rankwise.h"

namespace rankwise {

enum class Method : uint8_t {
#define RANKWISE_METHOD(constant, enumerator, ...) enumerator,
#include "ops.def"
};

enum class DType : uint8_t {
#define RANKWISE_DTYPE(constant, enumerator, ...) enumerator,
#include "ops.def"
};

enum class ReduceOp : uint8_t {
#define RANKWISE_OP(constant, enumerator, ...) enumerator,
#include "ops.def"
};

enum class FailureCode : uint8_t {
#define RANKWISE_ERROR(constant, enumerator, ...) enumerator,
#include "ops.def"
};

enum Trait : uint16_t {
  kNone = 0,
  kSameLength = 1 << 0,         ///< Ranks agree on the length of the call's first view.
  kSameInputLengths = 1 << 1,   ///< Ranks agree on the length of each input.
  kSameOutputLengths = 1 << 2,  ///< Ranks agree on the length of each output.
  kPairwiseLengths = 1 << 3,    ///< Only the two ends of a block know its length, and compare it.
  kReduces = 1 << 4,
  kRooted = 1 << 5,
  kTagged = 1 << 6,
  kInPlace = 1 << 7,      ///< The outputs are the inputs, which the record lists only once.
  kObjects = 1 << 8,      ///< A receive takes a message of any size.
  kInternal = 1 << 9,     ///< No method of a group.
  kTransfers = 1 << 10,   ///< Each view is a send or a receive, and all count as inputs.
  kUnnumbered = 1 << 11,  ///< It is no collective, and so has no place in its group's order.
  kEngineOnly = 1 << 12,  ///< No data plane runs it.
  kTyped = 1 << 13,       ///< Its objects are elements of the call's dtype, and not just bytes.
  kIndexed = 1 << 14,     ///< A second view holds an integer for each element of the first.
  kMayGiveUp = 1 << 15,   ///< A receive that ends with nothing, where another would fail its group.
};

/// The views that a method takes as its inputs, or as its outputs.
enum Shape : uint8_t {
  kNoViews,
  kOne,
  kOneAtRoot,
  kOneOffRoot,
  kList,
  kBlocks,  ///< A view for each rank, or one that is cut into a block for each.
  kBlocksAtRoot,
};

struct MethodRow {
  const char* name;
  Shape inputs, outputs;
  unsigned traits;
};
inline constexpr MethodRow kMethods[] = {
#define RANKWISE_METHOD(constant, enumerator, name, algorithm, ...) {name, __VA_ARGS__},
#include "ops.def"
};

struct DTypeRow {
  const char* name;
  size_t width;
};
inline constexpr DTypeRow kDTypes[] = {
#define RANKWISE_DTYPE(constant, enumerator, name, width) {name, width},
#include "ops.def"
};

inline constexpr const char* kOps[] = {
#define RANKWISE_OP(constant, enumerator, name) name,
#include "ops.def"
};

inline constexpr const char* kFailureCodes[] = {
#define RANKWISE_ERROR(constant, enumerator, code) code,
#include "ops.def"
};

/// Whether the method has any of the traits.
constexpr bool has(Method method, unsigned traits) {
  return kMethods[static_cast<size_t>(method)].traits & traits;
}
constexpr size_t width_of(DType dtype) { return kDTypes[static_cast<size_t>(dtype)].width; }

constexpr bool is_float(DType dtype) { return dtype <= DType::kBfloat16; }

constexpr bool applies(ReduceOp op, DType dtype) {
  if (op == ReduceOp::kAnd || op == ReduceOp::kOr || op == ReduceOp::kXor) return !is_float(dtype);
  return op == ReduceOp::kPremulSum ? is_float(dtype)
                                    : op != ReduceOp::kAvg || dtype != DType::kBool;
}

/// Whether a number that came from a peer or a caller has a row in its table.
constexpr bool is_in(const auto& table, auto enumerator) {
  return static_cast<size_t>(enumerator) < std::size(table);
}

}  // namespace rankwise
