#include "node/signals.h"

#include <signal.h>

#include <atomic>

namespace rankwise::node {
namespace {

struct Watch {
  std::atomic<unsigned> count;
  std::atomic<void (*)(int)> handler;
};

// Signals belong to the process, so this is the one thing that all engines share.
Watch& watch_of(int signal) {
  static Watch interrupt, terminate;
  return signal == SIGINT ? interrupt : terminate;
}

void count_and_pass_on(int signal) {
  watch_of(signal).count++;
  watch_of(signal).handler.load()(signal);
}

}  // namespace

void count_signal(int signal) {
  struct sigaction action{};
  ::sigaction(signal, nullptr, &action);
  // libuv's handler is a plain one. Any other kind is not there for a JavaScript listener.
  if ((action.sa_flags & SA_SIGINFO) || action.sa_handler == SIG_DFL ||
      action.sa_handler == SIG_IGN || action.sa_handler == count_and_pass_on) {
    return;
  }
  watch_of(signal).handler = action.sa_handler;
  action.sa_handler = count_and_pass_on;
  ::sigaction(signal, &action, nullptr);
}

unsigned signal_count(int signal) { return watch_of(signal).count; }

}  // namespace rankwise::node
