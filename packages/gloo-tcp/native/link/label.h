// A call's label, hashed once so that comparing two takes one instruction.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "include/rankwise.h"

namespace rankwise {

inline constexpr size_t kMaxLabelBytes = 1024;

class Label {
 public:
  static constexpr size_t kSlots = 256;

  Label() = default;
  explicit Label(std::string_view text) : hash_(text.empty() ? 0 : hash_of(text)), text_(text) {}

  const std::string& text() const { return text_; }
  /// The hash is compared only within this process, so ranks need not hash alike. 0 for no label.
  uint64_t hash() const { return hash_; }
  /// Its place in a link's dictionary. 0 for no label, and never for any other.
  uint8_t slot() const { return static_cast<uint8_t>(hash_); }

  bool is_any() const { return hash_ == kAnyHash; }

  bool operator==(const Label& other) const { return hash_ == other.hash_; }
  bool pairs_with(const Label& other) const { return *this == other || is_any() || other.is_any(); }

 private:
  static constexpr uint64_t kAnyHash = 1;

  /// A hash's low byte is the label's slot, and so must not be 0.
  static uint64_t hash_of(std::string_view text) {
    if (text == RANKWISE_ANY_LABEL) return kAnyHash;
    const uint64_t hash = std::hash<std::string_view>()(text);
    return hash % kSlots == 0 ? hash + 1 : hash;
  }

  uint64_t hash_ = 0;
  std::string text_;
};

inline const Label kNoLabel;
inline const Label kAnyLabel(RANKWISE_ANY_LABEL);

}  // namespace rankwise
