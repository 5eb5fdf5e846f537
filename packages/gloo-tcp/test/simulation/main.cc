// `simulation` lists the scenarios. `simulation NAME FIRST_SEED COUNT` runs one, and prints each
// seed as it starts and the digest of its run as it ends.
#include "cluster.h"

int main(int count, char** arguments) {
  using namespace rankwise::simulation;
  if (count == 1) {
    for (const auto& [name, run] : scenarios) std::puts(name.c_str());
    return 0;
  }
  check(count == 4 && scenarios.contains(arguments[1]),
        "the arguments are a scenario, its first seed and a number of seeds");
  const unsigned long first = std::stoul(arguments[2]);
  for (unsigned long seed = first; seed < first + std::stoul(arguments[3]); seed++) {
    std::printf("seed %lu: ", seed);
    std::fflush(stdout);
    Simulator simulator(seed);
    scenarios.at(arguments[1])();
    std::printf("%016llx\n", static_cast<unsigned long long>(simulator.digest()));
  }
}
