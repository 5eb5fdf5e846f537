// What the driver can run. A scenario that returns has passed.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <random>
#include <source_location>
#include <string_view>

namespace rankwise::test {

/// The same seed gives the same choices, though not the same timing.
class Dice {
 public:
  explicit Dice(uint64_t seed) : generator_(seed) {}

  uint64_t bits() { return generator_(); }
  size_t below(size_t end) { return bits() % end; }
  bool one_in(size_t odds) { return below(odds) == 0; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  std::mt19937_64 generator_;
};

inline void check(bool holds, std::string_view claim,
                  std::source_location where = std::source_location::current()) {
  if (holds) return;
  std::fprintf(stderr, "%s:%u: not true: %.*s\n", where.file_name(), where.line(),
               static_cast<int>(claim.size()), claim.data());
  std::_Exit(1);
}

// Whole engines, in jobs.cc.
void calls(Dice& dice);
void scans(Dice& dice);
void aborts(Dice& dice);
void mismatches(Dice& dice);
void lost_peers(Dice& dice);
// The two ends of one link, in links.cc.
void rings(Dice& dice);
void credit(Dice& dice);
void withdrawals(Dice& dice);
// Bad input, in fuzz.cc.
void fuzz_frames(Dice& dice);
void fuzz_notices(Dice& dice);
void fuzz_kernels(Dice& dice);
// In fuzz_records.cc.
void fuzz_records(Dice& dice);

}  // namespace rankwise::test
