// Interprets the few PTX instructions that the addon's kernel uses, so that tests run its real
// text.
#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <sstream>
#include <vector>

#include "driver.h"

namespace doubles {

class Kernel {
 public:
  std::string name;
  size_t parameterBytes;

  explicit Kernel(const std::string& ptx) {
    const size_t entry = ptx.find(".entry ") + 7;
    name = ptx.substr(entry, ptx.find('(', entry) - entry);
    parameterBytes = std::stoul(ptx.substr(ptx.find('[', entry) + 1));
    for (const char* special : {"%tid.x", "%ntid.x", "%ctaid.x", "%nctaid.x"}) slot(special);
    // The parameter is at address 0 of its own space.
    initial_[slot("copy")] = 0;
    std::istringstream lines(ptx.substr(ptx.find('{', entry) + 1));
    for (std::string line; std::getline(lines, line);) parse(line.substr(0, line.find("//")));
  }

  void run(unsigned blocks, unsigned threads, const std::string& parameter) const {
    std::vector<uint64_t> registers;
    Window loads, stores;
    for (unsigned block = 0; block < blocks; ++block) {
      for (unsigned thread = 0; thread < threads; ++thread) {
        registers = initial_;
        const uint64_t specials[] = {thread, threads, block, blocks};
        std::memcpy(registers.data(), specials, sizeof specials);
        runThread(registers.data(), parameter, loads, stores);
      }
    }
  }

 private:
  // clang-format off
  enum Op { kMove, kNarrow, kAdd, kSub, kMul, kMad, kNeg, kDivU, kDivS, kRemU, kMinU, kAnd, kShl,
            kShrS, kEq, kNe, kGeU, kLtS, kParam, kLoad, kStore, kBranch, kReturn };
  inline static const std::map<std::string, Op> kOps = {
      {"mov.u32", kNarrow}, {"mov.u64", kMove}, {"cvt.u64.u32", kNarrow}, {"cvt.u32.u64", kNarrow},
      {"cvta.to.global.u64", kMove}, {"add.s64", kAdd}, {"sub.s64", kSub}, {"mul.lo.s64", kMul},
      {"mad.lo.s64", kMad}, {"neg.s64", kNeg}, {"div.u64", kDivU}, {"div.s64", kDivS},
      {"rem.u64", kRemU}, {"min.u64", kMinU}, {"and.b64", kAnd}, {"shl.b64", kShl},
      {"shr.s64", kShrS}, {"setp.eq.u64", kEq}, {"setp.ne.u64", kNe}, {"setp.ge.u64", kGeU},
      {"setp.lt.s64", kLtS}, {"ld.param.u64", kParam}, {"ld.global.u", kLoad},
      {"st.global.u", kStore}, {"bra", kBranch}, {"ret", kReturn}};
  // clang-format on

  // Operands are slots, constants and labels included. An address takes two: base and offset.
  struct Instruction {
    Op op;
    size_t guard;
    size_t width = 0;
    size_t operands[4] = {};
  };

  // Part of an allocation, remembered because looking one up takes a lock.
  struct Window {
    CUdeviceptr start = 0;
    std::span<char> bytes;

    char* at(CUdeviceptr address, size_t width) {
      if (address % width) violation("a kernel made a misaligned access");
      if (address < start || address + width > start + bytes.size()) {
        bytesAt(address, width);
        bytes = memoryFrom(start = address);
      }
      return bytes.data() + (address - start);
    }
  };

  size_t slot(const std::string& word) {
    const auto [entry, isNew] = slots_.emplace(word, initial_.size());
    const bool isConstant = word[0] == '-' || std::isdigit(word[0]);
    if (isNew) initial_.push_back(isConstant ? std::stoll(word) : 0xdeadbeefdeadbeef);
    return entry->second;
  }

  void parse(std::string line) {
    for (char& c : line) c = c == ',' || c == ';' ? ' ' : c;
    std::istringstream words(line);
    std::string word;
    if (!(words >> word) || word == ".reg" || word == "}") return;
    if (word.back() == ':') {
      const size_t label = slot(word.substr(0, word.size() - 1));
      initial_[label] = code_.size();
      return;
    }
    Instruction instruction{.op = kReturn, .guard = slot(word[0] == '@' ? word.substr(1) : "1")};
    if (word[0] == '@') words >> word;
    if (word.find(".global.u") == 2) {
      instruction.width = std::stoul(word.substr(11)) / 8;
      word.resize(11);
    }
    if (!kOps.contains(word)) violation("the PTX interpreter lacks " + word);
    instruction.op = kOps.at(word);
    for (size_t* next = instruction.operands; words >> word;) {
      if (word[0] != '[') {
        *next++ = slot(word);
        continue;
      }
      const size_t end = word.find_first_of("+]");
      *next++ = slot(word.substr(1, end - 1));
      *next++ = slot(word[end] == '+' ? word.substr(end + 1, word.size() - end - 2) : "0");
    }
    code_.push_back(instruction);
  }

  void runThread(uint64_t* r, const std::string& parameter, Window& loads, Window& stores) const {
    for (const Instruction* next = code_.data();;) {
      const auto& [op, guard, width, operands] = *next++;
      if (!r[guard]) continue;
      uint64_t& d = r[operands[0]];
      const uint64_t a = r[operands[1]], b = r[operands[2]];
      // clang-format off
      switch (op) {
        case kMove: d = a; break;
        case kNarrow: d = uint32_t(a); break;
        case kAdd: d = a + b; break;
        case kSub: d = a - b; break;
        case kMul: d = a * b; break;
        case kMad: d = a * b + r[operands[3]]; break;
        case kNeg: d = -a; break;
        case kDivU: d = a / b; break;
        case kDivS: d = int64_t(a) / int64_t(b); break;
        case kRemU: d = a % b; break;
        case kMinU: d = std::min(a, b); break;
        case kAnd: d = a & b; break;
        case kShl: d = a << b; break;
        case kShrS: d = int64_t(a) >> b; break;
        case kEq: d = a == b; break;
        case kNe: d = a != b; break;
        case kGeU: d = a >= b; break;
        case kLtS: d = int64_t(a) < int64_t(b); break;
        case kParam:
          if (a + b + 8 > parameter.size()) violation("a kernel read past its parameter");
          std::memcpy(&d, parameter.data() + a + b, 8);
          break;
        case kLoad: d = 0; std::memcpy(&d, loads.at(a + b, width), width); break;
        case kStore: std::memcpy(stores.at(d + a, width), &b, width); break;
        case kBranch: next = code_.data() + d; break;
        case kReturn: return;
      }
      // clang-format on
    }
  }

  std::map<std::string, size_t> slots_;
  std::vector<uint64_t> initial_;
  std::vector<Instruction> code_;
};

}  // namespace doubles
