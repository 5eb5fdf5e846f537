// Time limits of any length, for all the packages.
import { runningTime, watchForStops } from "./running-time.js";

/** `ms`, or the longest delay that a timer takes. Given a longer one, Node fires the timer at once. */
export const timerDelay = (ms: number): number => Math.min(ms, 2 ** 31 - 1);

/**
 * A time limit that several waits can share. It may be `Infinity`. Time in which the process is
 * stopped does not count, provided that some deadline has an `onExpiry` pending then.
 */
export class Deadline {
  readonly totalMs: number;
  readonly #end: number;
  #timer: NodeJS.Timeout | undefined;
  #stopWatching: (() => void) | undefined;

  /** With `onExpiry`, a timer keeps the process alive until the deadline or `cancel()`. */
  constructor(totalMs: number, onExpiry?: () => void) {
    this.totalMs = totalMs;
    this.#end = runningTime() + totalMs;
    if (!onExpiry) return;
    this.#stopWatching = watchForStops();
    this.#startTimer(onExpiry);
  }

  /** Whether the time is up. */
  get passed(): boolean {
    return runningTime() >= this.#end;
  }

  /** The time that is left, at least 1, as a timeout that any timer or store accepts. */
  get remainingMs(): number {
    return timerDelay(Math.max(Math.ceil(this.#end - runningTime()), 1));
  }

  /** Keeps `onExpiry` from being called. */
  cancel(): void {
    clearTimeout(this.#timer);
    this.#stopWatching?.();
    this.#stopWatching = undefined;
  }

  #startTimer(onExpiry: () => void): void {
    this.#timer = setTimeout(() => {
      if (!this.passed) return this.#startTimer(onExpiry);
      this.cancel();
      onExpiry();
    }, this.remainingMs);
  }
}
