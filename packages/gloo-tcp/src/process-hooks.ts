// What the engines need to hear of their process. One set of listeners serves all, while any runs.
import { watchSignals } from "@rankwise/core/backend";
import type { Meeting, SignalWatch } from "@rankwise/core/backend";
import { addon } from "./native.js";
import type { NativeSession } from "./native.js";

const running = new Map<NativeSession, SignalWatch>();

/** Lets the other ranks tell an exit, which an earlier failure may explain, from a kill. */
function announceExit(): void {
  for (const session of running.keys()) session.announceExit();
}

export function enlist(session: NativeSession, meeting: Meeting): SignalWatch {
  const signals = watchSignals(meeting, addon());
  if (running.size === 0) process.on("exit", announceExit);
  running.set(session, signals);
  return signals;
}

export function retire(session: NativeSession): void {
  session.stop();
  running.get(session)?.stop();
  if (!running.delete(session) || running.size > 0) return;
  process.off("exit", announceExit);
}
