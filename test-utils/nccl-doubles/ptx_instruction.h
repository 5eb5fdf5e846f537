// The few PTX instructions that the addon's kernel and the tests' kernels use.
#pragma once

#include <cstdint>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "driver.h"

namespace doubles::ptx {

// Thrown for text that a real driver would refuse too.
struct Invalid {};

struct Type {
  char kind = 'b';
  // The bits of a register that the type leaves unused. They may hold anything.
  uint8_t spare = 0;

  size_t bytes() const { return (64 - spare) / 8; }

  uint64_t extend(uint64_t value) const {
    return kind == 's' ? int64_t(value << spare) >> spare : value << spare >> spare;
  }

  bool isLess(uint64_t a, uint64_t b) const {
    return kind == 's' ? int64_t(a << spare) < int64_t(b << spare) : a << spare < b << spare;
  }
};

inline const std::map<std::string, Type> kTypes = {
    {"b8", {'b', 56}},  {"b16", {'b', 48}}, {"b32", {'b', 32}}, {"b64", {'b', 0}},
    {"u8", {'u', 56}},  {"u16", {'u', 48}}, {"u32", {'u', 32}}, {"u64", {'u', 0}},
    {"s8", {'s', 56}},  {"s16", {'s', 48}}, {"s32", {'s', 32}}, {"s64", {'s', 0}},
    {"f32", {'f', 32}}, {"f64", {'f', 0}},  {"pred", {'b', 63}}};

// clang-format off
enum Op : uint8_t { kMove, kSelect, kParam, kLoad, kStore, kBranch, kReturn, kConvert, kAdd, kSub,
                    kMul, kMulWide, kMad, kNeg, kDiv, kRem, kMin, kAnd, kOr, kShl, kShr, kEq, kNe,
                    kLt, kLe, kGt, kGe, kAtomicAdd, kFloatAdd, kFloatMul, kFloatFma };

inline const std::map<std::string, Op> kOpsOfAnyType = {
    {"mov", kMove}, {"cvta.to.global", kMove}, {"selp", kSelect}, {"ld.param", kParam},
    {"ld.global", kLoad}, {"st.global", kStore}, {"bra", kBranch}, {"bra.uni", kBranch},
    {"ret", kReturn}};
inline const std::map<std::string, Op> kIntegerOps = {
    {"cvt", kConvert}, {"add", kAdd}, {"sub", kSub}, {"mul.lo", kMul}, {"mul.wide", kMulWide},
    {"mad.lo", kMad}, {"neg", kNeg}, {"div", kDiv}, {"rem", kRem}, {"min", kMin}, {"and", kAnd},
    {"or", kOr}, {"shl", kShl}, {"shr", kShr}, {"setp.eq", kEq}, {"setp.ne", kNe},
    {"setp.lt", kLt}, {"setp.le", kLe}, {"setp.gt", kGt}, {"setp.ge", kGe},
    {"atom.global.add", kAtomicAdd}};
inline const std::map<std::string, Op> kFloatOps = {
    {"add", kFloatAdd}, {"mul", kFloatMul}, {"fma.rn", kFloatFma}};
// clang-format on

// Operands are slots, constants and labels included. An address takes two: base and offset.
struct Instruction {
  Op op;
  // Only a conversion's differ.
  Type type, sourceType;
  // It runs unless the slot `guard` holds `skipOn`.
  bool skipOn = false;
  uint32_t guard = 0;
  uint32_t operands[4] = {};

  // From an opcode such as `mul.wide.s32`.
  explicit Instruction(const std::string& opcode) {
    std::string name;
    std::vector<Type> types;
    std::istringstream parts(opcode);
    for (std::string part; std::getline(parts, part, '.');) {
      if (kTypes.contains(part)) {
        types.push_back(kTypes.at(part));
      } else {
        name += (name.empty() ? "" : ".") + part;
      }
    }
    if (!types.empty()) type = types.front(), sourceType = types.back();
    const auto& typed = type.kind == 'f' || sourceType.kind == 'f' ? kFloatOps : kIntegerOps;
    const auto& ops = kOpsOfAnyType.contains(name) ? kOpsOfAnyType : typed;
    if (!ops.contains(name)) violation("the PTX interpreter lacks " + opcode);
    op = ops.at(name);
  }
};

}  // namespace doubles::ptx
