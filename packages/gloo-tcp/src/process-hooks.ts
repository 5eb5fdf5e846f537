// What the engines need to hear of their process. One set of listeners serves all, while any runs.
import type { NativeSession } from "./native.js";
import { unwatchSignals, watchSignals } from "./signals.js";

const running = new Set<NativeSession>();

/** Lets the other ranks tell an exit, which an earlier failure may explain, from a kill. */
function announceExit(): void {
  for (const session of running) session.announceExit();
}

export function enlist(session: NativeSession): void {
  running.add(session);
  if (running.size > 1) return;
  process.on("exit", announceExit);
  watchSignals();
}

export function retire(session: NativeSession): void {
  session.stop();
  if (!running.delete(session) || running.size > 0) return;
  process.off("exit", announceExit);
  unwatchSignals();
}
