// Counts SIGINT and SIGTERM while JavaScript is blocked, when Node cannot run its listeners.
#include <signal.h>

#include <atomic>

#include "bindings.h"

namespace rankwise {
namespace {

struct Tally {
  std::atomic<unsigned> arrivals;
  std::atomic<void (*)(int)> nextHandler;
};

Tally interrupts, terminations;

Tally& tallyOf(int signal) { return signal == SIGINT ? interrupts : terminations; }

void onSignal(int signal) {
  Tally& tally = tallyOf(signal);
  ++tally.arrivals;
  tally.nextHandler.load()(signal);
}

void countSignal(Arguments in) {
  const int signal = integer(in[0]);
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  // libuv's handler is a plain one. Any other kind is not there for a JavaScript listener.
  if (action.sa_flags & SA_SIGINFO) return;
  const auto handler = action.sa_handler;
  if (handler == SIG_DFL || handler == SIG_IGN || handler == onSignal) return;
  tallyOf(signal).nextHandler = handler;
  action.sa_handler = onSignal;
  sigaction(signal, &action, nullptr);
}

Napi::Value signalCount(Arguments in) {
  return Napi::Number::New(in.Env(), tallyOf(integer(in[0])).arrivals);
}

}  // namespace

void exportSignals(Napi::Object exports) {
  EXPORT(countSignal);
  EXPORT(signalCount);
}

}  // namespace rankwise
