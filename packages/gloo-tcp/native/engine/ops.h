// The enums and tables that come from ops.def.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>

namespace rankwise {

enum class Method : uint8_t {
#define RANKWISE_METHOD(enumerator, ...) enumerator,
#include "ops.def"
};

enum class DType : uint8_t {
#define RANKWISE_DTYPE(enumerator, ...) enumerator,
#include "ops.def"
};

enum class ReduceOp : uint8_t {
#define RANKWISE_OP(enumerator, ...) enumerator,
#include "ops.def"
};

enum class FailureCode : uint8_t {
#define RANKWISE_ERROR(enumerator, ...) enumerator,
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
  kInPlace = 1 << 7,   ///< The outputs are the inputs, which the record lists only once.
  kObjects = 1 << 8,   ///< A receive takes a message of any size.
  kInternal = 1 << 9,  ///< No method of a group.
};

struct MethodRow {
  const char* name;
  unsigned traits;
};
inline constexpr MethodRow kMethods[] = {
#define RANKWISE_METHOD(enumerator, name, algorithm, traits) {name, traits},
#include "ops.def"
};

struct DTypeRow {
  const char* name;
  size_t width;
};
inline constexpr DTypeRow kDTypes[] = {
#define RANKWISE_DTYPE(enumerator, name, width) {name, width},
#include "ops.def"
};

inline constexpr const char* kOps[] = {
#define RANKWISE_OP(enumerator, name) name,
#include "ops.def"
};

inline constexpr const char* kFailureCodes[] = {
#define RANKWISE_ERROR(enumerator, code) code,
#include "ops.def"
};

/// Whether the method has any of the traits.
constexpr bool has(Method method, unsigned traits) {
  return kMethods[static_cast<size_t>(method)].traits & traits;
}
constexpr size_t width_of(DType dtype) { return kDTypes[static_cast<size_t>(dtype)].width; }

/// Whether a number that came from a peer has a row in its table.
constexpr bool is_in(const auto& table, auto enumerator) {
  return static_cast<size_t>(enumerator) < std::size(table);
}

}  // namespace rankwise
