#include "kernels/kernels.h"

#include <array>
#include <cstdlib>
#include <cstring>

#include "kernels/loops.h"

namespace rankwise {
namespace {

using namespace loops;

// A target compiles any loop for one instruction set, by inlining it.

struct Baseline {
  template <class Loop, class... Args>
  static void run(Args... args) {
    Loop::run(args...);
  }
};

#ifdef __x86_64__
struct Avx2 {
  template <class Loop, class... Args>
  [[gnu::target("avx2")]] static void run(Args... args) {
    Loop::run(args...);
  }
};
struct Avx512 {
  template <class Loop, class... Args>
  [[gnu::target("avx512f,avx512bw,avx512dq,avx512vl")]] static void run(Args... args) {
    Loop::run(args...);
  }
};
#endif

template <class Target>
struct Catalogue {
  template <class T, class Op>
  static Kernels plain() {
    return {.combine = Target::template run<Combine<T, Op>>, .accumulator_width = sizeof(T)};
  }

  template <class Format>
  static Kernels widened(Kernels kernels) {
    kernels.widen = Target::template run<Widen<Format>>;
    return kernels;
  }

  template <class Format>
  static Kernels narrowed(Kernels kernels) {
    kernels.narrow = Target::template run<Narrow<Format>>;
    return kernels;
  }

  template <class T>
  static Kernels floats(ReduceOp op) {
    switch (op) {
      case ReduceOp::kProduct:
        return plain<T, Product>();
      case ReduceOp::kMin:
        return plain<T, Min>();
      case ReduceOp::kMax:
        return plain<T, Max>();
      case ReduceOp::kAvg:
        return narrowed<Floats<T>>(plain<T, Sum>());
      case ReduceOp::kPremulSum:
        return widened<Floats<T>>(plain<T, Sum>());
      default:
        return plain<T, Sum>();
    }
  }

  template <class Half>
  static Kernels halves(ReduceOp op) {
    return narrowed<Halves<Half>>(widened<Halves<Half>>(floats<float>(op)));
  }

  template <class T>
  static Kernels integers(ReduceOp op) {
    using Bits = std::make_unsigned_t<T>;
    using Exact = ExactIntegers<T>;
    switch (op) {
      case ReduceOp::kAvg:
        return narrowed<Exact>(widened<Exact>(plain<typename Exact::Accumulator, Sum>()));
      case ReduceOp::kProduct:
        return plain<Bits, Product>();
      case ReduceOp::kMin:
        return plain<T, Min>();
      case ReduceOp::kMax:
        return plain<T, Max>();
      case ReduceOp::kAnd:
        return plain<Bits, And>();
      case ReduceOp::kOr:
        return plain<Bits, Or>();
      case ReduceOp::kXor:
        return plain<Bits, Xor>();
      default:
        return plain<Bits, Sum>();
    }
  }

  static Kernels booleans(ReduceOp op) {
    switch (op) {
      case ReduceOp::kProduct:
      case ReduceOp::kMin:
      case ReduceOp::kAnd:
        return widened<Booleans>(plain<uint8_t, And>());
      case ReduceOp::kXor:
        return widened<Booleans>(plain<uint8_t, Xor>());
      default:
        return widened<Booleans>(plain<uint8_t, Or>());
    }
  }

  static Kernels find(DType dtype, ReduceOp op) {
    switch (dtype) {
      case DType::kFloat32:
        return floats<float>(op);
      case DType::kFloat64:
        return floats<double>(op);
      case DType::kFloat16:
        return halves<Float16>(op);
      case DType::kBfloat16:
        return halves<Bfloat16>(op);
      case DType::kInt8:
        return integers<int8_t>(op);
      case DType::kUint8:
        return integers<uint8_t>(op);
      case DType::kInt16:
        return integers<int16_t>(op);
      case DType::kUint16:
        return integers<uint16_t>(op);
      case DType::kInt32:
        return integers<int32_t>(op);
      case DType::kUint32:
        return integers<uint32_t>(op);
      case DType::kInt64:
        return integers<int64_t>(op);
      case DType::kUint64:
        return integers<uint64_t>(op);
      case DType::kBool:
        return booleans(op);
    }
    return {};
  }
};

struct InstructionSet {
  const char* name;
  Kernels (*find)(DType, ReduceOp);
};

std::vector<InstructionSet> instruction_sets() {
  std::vector<InstructionSet> sets;
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
    sets.push_back({"avx512", Catalogue<Avx512>::find});
  }
  if (__builtin_cpu_supports("avx2")) sets.push_back({"avx2", Catalogue<Avx2>::find});
  sets.push_back({"sse2", Catalogue<Baseline>::find});
#elif defined(__aarch64__)
  sets.push_back({"neon", Catalogue<Baseline>::find});
#else
  sets.push_back({"portable", Catalogue<Baseline>::find});
#endif
  return sets;
}

struct Selection {
  Selection() {
    const char* wanted = std::getenv("RANKWISE_KERNEL");
    const std::vector<InstructionSet> sets = instruction_sets();
    InstructionSet chosen = sets.front();
    for (const InstructionSet& set : sets) {
      if (wanted && std::strcmp(wanted, set.name) == 0) chosen = set;
    }
    name = chosen.name;
    for (size_t dtype = 0; dtype < std::size(kDTypes); dtype++) {
      for (size_t op = 0; op < std::size(kOps); op++) {
        table[dtype][op] = chosen.find(static_cast<DType>(dtype), static_cast<ReduceOp>(op));
      }
    }
  }

  const char* name;
  Kernels table[std::size(kDTypes)][std::size(kOps)];
};

const Selection& selection() {
  static const Selection kSelection;
  return kSelection;
}

}  // namespace

const Kernels& kernels_for(DType dtype, ReduceOp op) {
  return selection().table[static_cast<size_t>(dtype)][static_cast<size_t>(op)];
}

const char* kernel_name() { return selection().name; }

std::vector<std::string> supported_kernels() {
  std::vector<std::string> names;
  for (const InstructionSet& set : instruction_sets()) names.emplace_back(set.name);
  return names;
}

}  // namespace rankwise
