// Lets SIGINT and SIGTERM end a Sync call. Without a listener they end the process by themselves.
// With one, Node runs it only once the call returns, so the call has to give way.
import { constants } from "node:os";
import { isMainThread } from "node:worker_threads";
import { addon } from "./native.js";

const SIGNALS = ["SIGINT", "SIGTERM"] as const;
type Signal = (typeof SIGNALS)[number];

/** Lets a call that is merely waiting its turn finish, so that the handler finds the group whole. */
const GRACE_MS = 500;

/** How many of each signal the program's listeners have been given. */
const delivered = new Map<Signal, number>();
let watching = false;

const arrived = (signal: Signal): number => addon().signalCount(constants.signals[signal]);

function countSignal(event: string | symbol): void {
  const signal = SIGNALS.find((name) => name === event);
  if (signal) addon().countSignal(constants.signals[signal]);
}

export function watchSignals(): void {
  if (watching || !isMainThread) return;
  watching = true;
  // Node's own hook comes first, so by now it has installed the handler to count in front of.
  process.on("newListener", countSignal);
  for (const signal of SIGNALS) if (process.listenerCount(signal) > 0) countSignal(signal);
  // A listener of ours would change what a signal does. A turn of the loop shows delivery as well.
  const noteDelivery = (): void => {
    const counts = SIGNALS.map(arrived);
    setImmediate(() =>
      SIGNALS.forEach((signal, index) => delivered.set(signal, counts[index]!)),
    ).unref();
  };
  setInterval(noteDelivery, GRACE_MS / 5).unref();
}

/** Follows one blocked call. */
export class Interruption {
  #noticedAt: number | undefined;

  /** The signal that the call should give way to now, if any. */
  due(): Signal | undefined {
    const signal = watching
      ? SIGNALS.find(
          (name) => process.listenerCount(name) > 0 && arrived(name) > (delivered.get(name) ?? 0),
        )
      : undefined;
    if (!signal) return undefined;
    this.#noticedAt ??= performance.now();
    return performance.now() - this.#noticedAt >= GRACE_MS ? signal : undefined;
  }
}
