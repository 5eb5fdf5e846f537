// Stands in for native/system/warnings.cc.
#include "system/warnings.h"

#include "simulator.h"

void rankwise::print_warning(const std::string& warning) {
  const simulation::Simulator& simulator = simulation::simulator();
  simulator.trace("p%d warns: %s", simulator.process().id, warning.c_str());
}
