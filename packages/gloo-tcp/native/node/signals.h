// Notices SIGINT and SIGTERM while JavaScript is blocked, when Node cannot run its handlers.
#pragma once

namespace rankwise::node {

/// Puts a counter in front of the handler that the signal has now.
void count_signal(int signal);
/// How many times the signal has come while it was being counted.
unsigned signal_count(int signal);

}  // namespace rankwise::node
