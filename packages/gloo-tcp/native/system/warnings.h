// Warnings on stderr, from a thread that may block there without holding anything up.
#pragma once

#include <string>

namespace rankwise {

/// Never blocks. It bypasses the program's own thread, which may be the very thing that is stuck.
void print_warning(const std::string& warning);

}  // namespace rankwise
