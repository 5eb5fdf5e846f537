// How a store's calls wait: under a timeout and the caller's signal, and by polling.
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { StoreError } from "./errors.js";
import { Deadline } from "./runtime/deadline.js";

/** How long work that was told to stop gets to finish a round trip that it has under way. */
const GRACE_MS = 1000;

const givenUpSignals = new WeakSet<AbortSignal>();

export interface Limits {
  timeoutMs: number;
  signal?: AbortSignal | undefined;
  /** Names the work, as the subject of a sentence. */
  describe: () => string;
}

/**
 * Aborts `stop` at the timeout or on the signal, and then rejects with that reason, unless the work
 * still succeeds: an item already taken from a queue must reach its caller. Until the work has
 * settled, the timer keeps the process alive, which none of a store's other handles do.
 */
export async function withTimeout<T>(
  { timeoutMs, signal, describe }: Limits,
  work: (signal: AbortSignal) => Promise<T>,
  stop = new AbortController(),
): Promise<T> {
  const aborted = () =>
    new StoreError("ERR_STORE_ABORTED", `${describe()} was aborted`, { cause: signal?.reason });
  if (signal?.aborted) throw aborted();

  const abort = () => stop.abort(aborted());
  const expire = () => {
    const message = `${describe()} timed out after ${timeoutMs} ms`;
    stop.abort(new StoreError("ERR_STORE_TIMEOUT", message));
  };
  let deadline = new Deadline(timeoutMs, expire);
  const givenUp = new Promise<never>((_, reject) => {
    const giveUp = () => {
      givenUpSignals.add(stop.signal);
      reject(stop.signal.reason);
    };
    stop.signal.addEventListener("abort", () => {
      deadline.cancel();
      // After a blocked event loop, timers run first: let a reply that is already here be read.
      deadline = new Deadline(GRACE_MS, () => setImmediate(giveUp));
    });
  });
  // One signal may well end more calls than the ten at which Node suspects a leak.
  if (signal) setMaxListeners(0, signal);
  signal?.addEventListener("abort", abort);
  try {
    return await Promise.race([work(stop.signal), givenUp]);
  } catch (error) {
    throw stop.signal.aborted ? stop.signal.reason : error;
  } finally {
    deadline.cancel();
    signal?.removeEventListener("abort", abort);
  }
}

/** Whether `withTimeout` has already rejected, so that nobody would receive the work's result. */
export const isGivenUp = (signal: AbortSignal): boolean => givenUpSignals.has(signal);

/**
 * Attempts until the result is not `false`. Each pause is a twentieth of the time so far, which adds
 * little to a short wait and costs little in a long one, and is jittered to spread a job's ranks.
 */
export async function poll<T>(
  attempt: () => T | false | Promise<T | false>,
  maxPauseMs: number,
  signal?: AbortSignal,
): Promise<T> {
  const start = Date.now();
  for (;;) {
    const result = await attempt();
    if (result !== false) return result;
    const pauseMs = Math.min(2 + Math.abs(Date.now() - start) / 20, maxPauseMs);
    await sleep(pauseMs * (0.5 + Math.random() / 2), undefined, { signal });
  }
}

/** Calls `listener` when `signal` aborts, or now if it has. Gives a function that stops listening. */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  if (signal.aborted) listener();
  else signal.addEventListener("abort", listener, { once: true });
  return () => signal.removeEventListener("abort", listener);
}
