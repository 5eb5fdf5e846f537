// Keeps timers and I/O running during a loop of awaited calls that all succeed at once.

const TURN_EVERY_MS = 2;
// Reading the clock is a noticeable part of a small call, so quick calls share one reading.
const MAX_CALLS_PER_READING = 16;

export class EventLoopGuard {
  #lastTurn = performance.now();
  #lastReading = this.#lastTurn;
  #callsPerReading = 1;
  #callsLeft = 1;

  /** Whether this call should resolve through the event loop instead of as a microtask. */
  isTurnDue(): boolean {
    if (--this.#callsLeft > 0) return false;
    const now = performance.now();
    const quick = now - this.#lastReading < TURN_EVERY_MS / 8;
    this.#callsPerReading = quick ? Math.min(2 * this.#callsPerReading, MAX_CALLS_PER_READING) : 1;
    this.#callsLeft = this.#callsPerReading;
    this.#lastReading = now;
    if (now - this.#lastTurn < TURN_EVERY_MS) return false;
    this.#lastTurn = now;
    return true;
  }
}
