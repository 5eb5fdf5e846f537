// What Linux's administrators can withhold from a process, as its files tell. Others have no such
// files.
#pragma once

namespace rankwise {

/// The cores' worth of time that this process's cgroups allow, or infinity.
double cpu_quota();

/// Whether Yama lets this process read the memory of others than its descendants.
bool yama_allows_single_copy();

}  // namespace rankwise
