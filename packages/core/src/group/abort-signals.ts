// One listener on an AbortSignal serves all the calls that share it. Node warns of a leak past ten.

export interface Abortable {
  onAbort(reason: unknown): void;
}

const callsBySignal = new WeakMap<AbortSignal, Set<Abortable>>();

function onAbort(this: AbortSignal): void {
  for (const call of callsBySignal.get(this) ?? []) call.onAbort(this.reason);
}

export function watchSignal(signal: AbortSignal, call: Abortable): void {
  const calls = callsBySignal.get(signal) ?? new Set();
  callsBySignal.set(signal, calls.add(call));
  if (calls.size === 1) signal.addEventListener("abort", onAbort);
}

export function unwatchSignal(signal: AbortSignal, call: Abortable): void {
  const calls = callsBySignal.get(signal)!;
  calls.delete(call);
  if (calls.size === 0) signal.removeEventListener("abort", onAbort);
}
