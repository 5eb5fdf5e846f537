// Runs the engine without Node, so that a sanitizer sees all of the process.
#include <map>
#include <string>

#include "scenarios.h"

int main(int count, char** arguments) {
  using namespace rankwise::test;
  const std::map<std::string_view, void (*)(Dice&)> scenarios{
      {"calls", calls},
      {"scans", scans},
      {"aborts", aborts},
      {"mismatches", mismatches},
      {"lost-peers", lost_peers},
      {"rings", rings},
      {"credit", credit},
      {"withdrawals", withdrawals},
      {"fuzz-frames", fuzz_frames},
      {"fuzz-notices", fuzz_notices},
      {"fuzz-kernels", fuzz_kernels},
      {"fuzz-records", fuzz_records},
  };
  check(count == 3 && scenarios.contains(arguments[1]), "the arguments are a scenario and a seed");
  Dice dice(std::stoull(arguments[2]));
  scenarios.at(arguments[1])(dice);
}
