// Gathers the stand-ins for the CUDA runtime, which NCCL links statically, and for the driver's
// functions, which it looks up through that runtime.
#include "devices.h"
#include "heap.h"
#include "streams.h"
#include "virtual_memory.h"

namespace host {

void* standInFor(const std::string& name) {
  static const StandIns& all = *[] {
    auto* table = new StandIns;
    for (StandIns part :
         {deviceStandIns(), heapStandIns(), virtualMemoryStandIns(), streamStandIns()}) {
      table->merge(part);
    }
    return table;
  }();
  const auto found = all.find(name);
  return found == all.end() ? nullptr : found->second;
}

}  // namespace host
