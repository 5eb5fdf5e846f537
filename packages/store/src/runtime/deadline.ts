// Time limits of any length, for all the packages.

/** `ms`, or the longest delay that a timer takes. Given a longer one, Node fires the timer at once. */
export const timerDelay = (ms: number): number => Math.min(ms, 2 ** 31 - 1);

/** A time limit that several waits can share. It may be `Infinity`. */
export class Deadline {
  readonly totalMs: number;
  readonly #end: number;
  #timer: NodeJS.Timeout | undefined;

  /** With `onExpiry`, a timer keeps the process alive until the deadline or `cancel()`. */
  constructor(totalMs: number, onExpiry?: () => void) {
    this.totalMs = totalMs;
    this.#end = performance.now() + totalMs;
    if (onExpiry) this.#startTimer(totalMs, onExpiry);
  }

  /** Whether the time is up. */
  get passed(): boolean {
    return performance.now() >= this.#end;
  }

  /** The time that is left, at least 1, as a timeout that any timer or store accepts. */
  get remainingMs(): number {
    return timerDelay(Math.max(Math.ceil(this.#end - performance.now()), 1));
  }

  /** Keeps `onExpiry` from being called. */
  cancel(): void {
    clearTimeout(this.#timer);
  }

  #startTimer(ms: number, onExpiry: () => void): void {
    const delay = timerDelay(ms);
    const next = delay < ms ? () => this.#startTimer(ms - delay, onExpiry) : onExpiry;
    this.#timer = setTimeout(next, delay);
  }
}
