// Makes progress from the event loop while the program awaits an operation and has nothing else to
// do. Leaving that to the engine's thread would cost two hops between threads, and another core.
import type { NativeEngine } from "./native.js";
import type { PendingOperation } from "./pending.js";

/** How long a chain of awaited calls may keep timers and I/O waiting. */
const TURN_EVERY_MS = 2;
/** An event loop that takes this long to come round has work of its own. */
const BUSY_TURN_MS = 1;

export class EventLoopProgress {
  readonly #native: NativeEngine;
  readonly #takeEvents: () => void;
  readonly #awaited = new Set<PendingOperation>();
  #isTickQueued = false;
  /** Infinite while no turn is asked for. */
  #turnAskedAt = Infinity;
  #idleSince = 0;

  constructor(native: NativeEngine, takeEvents: () => void) {
    this.#native = native;
    this.#takeEvents = takeEvents;
  }

  awaited(operation: PendingOperation): void {
    this.#awaited.add(operation);
    if (this.#isTickQueued) return;
    this.#isTickQueued = true;
    // `await` gets here in a microtask, and a tick comes only after all the others have run.
    process.nextTick(this.#onTick);
  }

  ended(operation: PendingOperation): void {
    this.#awaited.delete(operation);
  }

  /**
   * While this thread keeps calling, it moves the pending operations too, and the engine's thread
   * naps. At the event loop's next turn, one of the two has to take them on.
   */
  askForTurn(): void {
    if (this.#turnAskedAt !== Infinity) return;
    this.#turnAskedAt = performance.now();
    setImmediate(this.#onTurn);
  }

  readonly #onTick = (): void => {
    this.#isTickQueued = false;
    this.#idleSince = performance.now();
    if (this.#idleSince - this.#turnAskedAt < TURN_EVERY_MS && this.#awaited.size > 0)
      this.#drive();
  };

  readonly #onTurn = (): void => {
    this.#turnAskedAt = Infinity;
    if (performance.now() - this.#idleSince > BUSY_TURN_MS) this.#awaited.clear();
    if (this.#awaited.size > 0) this.#drive();
    else this.#native.progress(false);
  };

  #drive(): void {
    if (this.#native.progress(true)) this.askForTurn();
    else this.#awaited.clear();
    this.#takeEvents();
    if (this.#awaited.size > 0) this.#idleSince = performance.now();
  }
}
