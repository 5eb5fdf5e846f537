// What the engines need to hear of their process. One set of listeners serves all, while any runs.
import { watchSignals } from "@rankwise/core/backend";
import type { RendezvousInfo, SignalWatch } from "@rankwise/core/backend";
import { addon } from "./native.js";
import type { NativeEngine } from "./native.js";

const running = new Map<NativeEngine, SignalWatch>();

/** Lets the other ranks tell an exit, which an earlier failure may explain, from a kill. */
function announceExit(): void {
  for (const native of running.keys()) native.announceExit();
}

export function register(native: NativeEngine, info: RendezvousInfo): SignalWatch {
  const signals = watchSignals(info, addon());
  if (running.size === 0) process.on("exit", announceExit);
  running.set(native, signals);
  return signals;
}

export function shutDown(native: NativeEngine): void {
  native.stop();
  running.get(native)?.stop();
  if (!running.delete(native) || running.size > 0) return;
  process.off("exit", announceExit);
}
