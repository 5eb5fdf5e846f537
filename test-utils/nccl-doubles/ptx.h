// Interprets PTX, so that tests run a kernel's real text. Threads run one after another.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cmath>

#include "ptx_parser.h"

namespace doubles::ptx {

using Dimensions = std::array<uint64_t, 3>;

struct Launch {
  const Kernel& kernel;
  Dimensions grid, block;
  uint64_t sharedBytes;
  std::vector<char> parameters;

  char* parameterAt(size_t offset, size_t width) {
    if (offset + width > parameters.size()) violation("a kernel read past its parameters");
    return parameters.data() + offset;
  }
};

// Part of an allocation, remembered because looking one up takes a lock.
struct Window {
  CUdeviceptr start = 0;
  std::span<char> bytes;

  char* at(CUdeviceptr address, size_t width) {
    if (address & (width - 1)) violation("a kernel made a misaligned access");
    if (address < start || address + width > start + bytes.size()) {
      bytesAt(address, width);
      bytes = memoryFrom(start = address);
    }
    return bytes.data() + (address - start);
  }
};

// Calls `use` with a pointer to an unsigned integer of the type's size.
inline uint64_t access(Type type, void* place, auto use) {
  // clang-format off
  switch (type.bytes()) {
    case 1: return use(static_cast<uint8_t*>(place));
    case 2: return use(static_cast<uint16_t*>(place));
    case 4: return use(static_cast<uint32_t*>(place));
    default: return use(static_cast<uint64_t*>(place));
  }
  // clang-format on
}

inline uint64_t load(Type type, void* place) {
  return type.extend(access(type, place, [](auto* value) { return *value; }));
}

inline void store(Type type, void* place, uint64_t value) {
  access(type, place, [=](auto* target) { return *target = value; });
}

// Atomic, since another stream's kernel may be running.
inline uint64_t fetchAdd(Type type, void* place, uint64_t value) {
  return access(type, place, [=](auto* sum) { return std::atomic_ref(*sum).fetch_add(value); });
}

inline uint64_t divide(Type type, uint64_t a, uint64_t b) {
  a = type.extend(a), b = type.extend(b);
  if (b == 0) violation("a kernel divided by zero");
  return type.kind == 's' ? int64_t(a) / int64_t(b) : a / b;
}

inline uint64_t shiftRight(Type type, uint64_t a, uint32_t bits) {
  if (type.kind == 's') return int64_t(type.extend(a)) >> std::min(bits, 63u);
  return bits < 64 ? type.extend(a) >> bits : 0;
}

template <typename Float, typename Bits>
uint64_t calculate(Op op, Bits aBits, Bits bBits, Bits cBits) {
  const auto [a, b, c] = std::bit_cast<std::array<Float, 3>>(std::array{aBits, bBits, cBits});
  return std::bit_cast<Bits>(op == kFloatAdd ? a + b : op == kFloatMul ? a * b : std::fma(a, b, c));
}

// `r` holds the slots, and `windows` has one for each instruction.
[[gnu::flatten]] inline void runThread(Launch& launch, uint64_t* r, Window* windows) {
  const Instruction* const code = launch.kernel.code.data();
  for (size_t next = 0;;) {
    Window& window = windows[next];
    const auto& [op, type, sourceType, skipOn, guard, operands] = code[next++];
    if ((r[guard] & 1) == skipOn) continue;
    uint64_t& d = r[operands[0]];
    const uint64_t a = r[operands[1]], b = r[operands[2]], &c = r[operands[3]];
    // clang-format off
    switch (op) {
      case kMove: d = a; break;
      case kSelect: d = c & 1 ? a : b; break;
      case kConvert: d = type.extend(sourceType.extend(a)); break;
      case kAdd: d = a + b; break;
      case kSub: d = a - b; break;
      case kMul: d = a * b; break;
      case kMulWide: d = type.extend(a) * type.extend(b); break;
      case kMad: d = a * b + c; break;
      case kNeg: d = -a; break;
      case kDiv: d = divide(type, a, b); break;
      case kRem: d = a - divide(type, a, b) * b; break;
      case kMin: d = type.isLess(a, b) ? a : b; break;
      case kAnd: d = a & b; break;
      case kOr: d = a | b; break;
      case kShl: d = uint32_t(b) < 64 ? a << uint32_t(b) : 0; break;
      case kShr: d = shiftRight(type, a, b); break;
      case kEq: d = (a ^ b) << type.spare == 0; break;
      case kNe: d = (a ^ b) << type.spare != 0; break;
      case kLt: d = type.isLess(a, b); break;
      case kLe: d = !type.isLess(b, a); break;
      case kGt: d = type.isLess(b, a); break;
      case kGe: d = !type.isLess(a, b); break;
      case kFloatAdd: case kFloatMul: case kFloatFma:
        d = type.bytes() == 4 ? calculate<float, uint32_t>(op, a, b, c)
                              : calculate<double, uint64_t>(op, a, b, c);
        break;
      case kParam: d = load(type, launch.parameterAt(a + b, type.bytes())); break;
      case kLoad: d = load(type, window.at(a + b, type.bytes())); break;
      case kStore: store(type, window.at(d + a, type.bytes()), b); break;
      case kAtomicAdd: d = fetchAdd(type, window.at(a + b, type.bytes()), c); break;
      case kBranch: next = d; break;
      case kReturn: return;
    }
    // clang-format on
  }
}

inline void forEachIndex(const Dimensions& size, auto visit) {
  for (uint64_t z = 0; z < size[2]; ++z) {
    for (uint64_t y = 0; y < size[1]; ++y) {
      for (uint64_t x = 0; x < size[0]; ++x) visit(Dimensions{x, y, z});
    }
  }
}

inline void run(Launch launch) {
  std::vector<uint64_t> registers;
  std::vector<Window> windows(launch.kernel.code.size());
  forEachIndex(launch.grid, [&](const Dimensions& blockIndex) {
    forEachIndex(launch.block, [&](const Dimensions& threadIndex) {
      registers = launch.kernel.initial;
      // In the order of kSpecialRegisters.
      const Dimensions specials[] = {threadIndex, blockIndex, launch.block, launch.grid};
      std::memcpy(registers.data(), specials, sizeof specials);
      registers[std::size(kSpecialRegisters) - 1] = launch.sharedBytes;
      runThread(launch, registers.data(), windows.data());
    });
  });
}

}  // namespace doubles::ptx
