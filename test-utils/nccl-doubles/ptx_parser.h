// Parses the entries of a PTX module for the interpreter.
#pragma once

#include <algorithm>
#include <cstring>
#include <set>

#include "ptx_instruction.h"

namespace doubles::ptx {

// The first slots of every kernel.
inline constexpr const char* kSpecialRegisters[] = {
    "%tid.x",  "%tid.y",  "%tid.z",    "%ctaid.x",  "%ctaid.y",  "%ctaid.z",          "%ntid.x",
    "%ntid.y", "%ntid.z", "%nctaid.x", "%nctaid.y", "%nctaid.z", "%dynamic_smem_size"};

struct Parameter {
  size_t offset, bytes;
};

struct Kernel {
  std::vector<Parameter> parameters;
  // What each slot holds when a thread starts.
  std::vector<uint64_t> initial;
  std::vector<Instruction> code;
};

using Module = std::map<std::string, Kernel>;

// Words and single punctuation marks, without comments and commas.
class Tokens {
 public:
  explicit Tokens(const char* text) {
    const auto isInWord = [](unsigned char c) {
      return std::isalnum(c) || std::strchr("._$%-", c);
    };
    while (*text) {
      const char* end = text + 1;
      if (!std::strncmp(text, "//", 2)) {
        end = text + std::strcspn(text, "\n");
      } else if (!std::strncmp(text, "/*", 2)) {
        if (!(end = std::strstr(text + 2, "*/"))) throw Invalid{};
        end += 2;
      } else if (!std::strchr(", \t\r\n", *text)) {
        while (isInWord(*text) && *end && isInWord(*end)) ++end;
        tokens_.emplace_back(text, end);
      }
      text = end;
    }
  }

  bool empty() const { return next_ == tokens_.size(); }
  const std::string& take() { return empty() ? throw Invalid{} : tokens_[next_++]; }
  bool accept(const char* token) { return !empty() && tokens_[next_] == token && ++next_; }

  void expect(const char* token) {
    if (!accept(token)) throw Invalid{};
  }

 private:
  std::vector<std::string> tokens_;
  size_t next_ = 0;
};

// An integer, or a float's bits as in `0f3F800000`.
inline uint64_t constant(const std::string& word) {
  const bool isFloat = word.starts_with("0f") || word.starts_with("0d");
  char* end;
  const uint64_t value = std::strtoull(word.c_str() + (isFloat ? 2 : 0), &end, isFloat ? 16 : 0);
  return *end ? throw Invalid{} : value;
}

class EntryParser {
 public:
  explicit EntryParser(Tokens& tokens) : tokens_(tokens) {}

  // From after the entry's name to its closing brace.
  Kernel parse() {
    for (const char* name : kSpecialRegisters) slot(name);
    if (tokens_.accept("(")) {
      while (!tokens_.accept(")")) parseParameter();
    }
    tokens_.expect("{");
    while (!tokens_.accept("}")) parseStatement();
    kernel_.code.emplace_back("ret").guard = slot("1");
    if (!undefined_.empty()) throw Invalid{};
    return kernel_;
  }

 private:
  uint32_t slot(const std::string& word) {
    const auto [entry, isNew] = slots_.emplace(word, kernel_.initial.size());
    if (isNew) {
      const bool isConstant = word[0] == '-' || std::isdigit(word[0]);
      kernel_.initial.push_back(isConstant ? constant(word) : 0xdeadbeefdeadbeef);
      if (!isConstant && word[0] != '%') undefined_.insert(word);
    }
    return entry->second;
  }

  // A label or a parameter stands for its address.
  void define(const std::string& name, uint64_t address) {
    const uint32_t index = slot(name);
    kernel_.initial[index] = address;
    if (!undefined_.erase(name)) throw Invalid{};
  }

  void parseParameter() {
    tokens_.expect(".param");
    size_t bytes = 0;
    std::string word;
    while ((word = tokens_.take())[0] == '.') {
      if (word == ".align") tokens_.take();
      if (kTypes.contains(word.substr(1))) bytes = kTypes.at(word.substr(1)).bytes();
    }
    if (tokens_.accept("[")) {
      bytes *= constant(tokens_.take());
      tokens_.expect("]");
    }
    if (bytes == 0) throw Invalid{};
    const size_t offset = (parameterEnd_ + 7) / 8 * 8;
    define(word, offset);
    kernel_.parameters.push_back({offset, bytes});
    parameterEnd_ = offset + bytes;
  }

  void parseStatement() {
    if (tokens_.accept(".reg") || tokens_.accept(".pragma")) {
      while (tokens_.take() != ";") continue;
      return;
    }
    const bool isGuarded = tokens_.accept("@");
    const bool isNegated = isGuarded && tokens_.accept("!");
    const uint32_t guard = slot(isGuarded ? tokens_.take() : "1");
    const std::string& word = tokens_.take();
    if (tokens_.accept(":")) return define(word, kernel_.code.size());
    if (!std::isalpha(word[0]) && word[0] != '.' && word != "{") throw Invalid{};

    Instruction& instruction = kernel_.code.emplace_back(word);
    instruction.guard = guard;
    instruction.skipOn = isNegated;
    const std::vector<uint32_t> operands = parseOperands();
    if (operands.size() > std::size(instruction.operands)) throw Invalid{};
    std::ranges::copy(operands, instruction.operands);
  }

  std::vector<uint32_t> parseOperands() {
    std::vector<uint32_t> operands;
    while (!tokens_.accept(";")) {
      const bool isAddress = tokens_.accept("[");
      operands.push_back(slot(tokens_.take()));
      if (!isAddress) continue;
      operands.push_back(slot(tokens_.accept("+") ? tokens_.take() : "0"));
      tokens_.expect("]");
    }
    return operands;
  }

  Tokens& tokens_;
  Kernel kernel_;
  size_t parameterEnd_ = 0;
  std::map<std::string, uint32_t> slots_;
  std::set<std::string> undefined_;
};

inline Module parse(const char* text) {
  Module module;
  Tokens tokens(text);
  tokens.expect(".version");
  tokens.take();
  while (!tokens.empty()) {
    const std::string& word = tokens.take();
    if (word == ".target" || word == ".address_size") {
      tokens.take();
    } else if (word == ".entry") {
      const std::string& name = tokens.take();
      module[name] = EntryParser(tokens).parse();
    } else if (word[0] != '.') {
      throw Invalid{};
    } else if (word != ".visible" && word != ".weak") {
      violation("the PTX interpreter lacks " + word);
    }
  }
  return module;
}

}  // namespace doubles::ptx
