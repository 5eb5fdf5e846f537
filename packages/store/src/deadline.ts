// Runs work under a timeout and the caller's signal.
import { StoreError } from "./errors.js";

/** How long work that was told to stop gets to finish a round trip that it has under way. */
const GRACE_MS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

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
export async function withDeadline<T>(
  { timeoutMs, signal, describe }: Limits,
  work: (signal: AbortSignal) => Promise<T>,
  stop = new AbortController(),
): Promise<T> {
  const aborted = () =>
    new StoreError("ERR_STORE_ABORTED", `${describe()} was aborted`, { cause: signal?.reason });
  if (signal?.aborted) throw aborted();

  const abort = () => stop.abort(aborted());
  const expire = () => {
    if (timeoutMs > LONGEST_TIMER_MS) return;
    const message = `${describe()} timed out after ${timeoutMs} ms`;
    stop.abort(new StoreError("ERR_STORE_TIMEOUT", message));
  };
  let timer = setInterval(expire, Math.min(timeoutMs, LONGEST_TIMER_MS));
  const givenUp = new Promise<never>((_, reject) => {
    stop.signal.addEventListener("abort", () => {
      clearInterval(timer);
      timer = setTimeout(reject, GRACE_MS);
    });
  });
  signal?.addEventListener("abort", abort);
  try {
    return await Promise.race([work(stop.signal), givenUp]);
  } catch (error) {
    throw stop.signal.aborted ? stop.signal.reason : error;
  } finally {
    clearInterval(timer);
    signal?.removeEventListener("abort", abort);
  }
}

/** Calls `listener` when `signal` aborts, or now if it has. Gives a function that stops listening. */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  if (signal.aborted) listener();
  else signal.addEventListener("abort", listener, { once: true });
  return () => signal.removeEventListener("abort", listener);
}
