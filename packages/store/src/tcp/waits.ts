// The server's waiting clients: when each is woken, and what is then reserved for it.
import type { Table } from "../table.js";

/** How long a woken client has to come back for what it waited for. */
const RESERVATION_MS = 2000;

/**
 * A client reads in two steps, a wait and then a get or a pop, and between them it holds a
 * reservation. Meanwhile the server does not shut down, and nobody else is woken for the same item,
 * since PyTorch's client fails if it is woken and then finds the queue empty.
 */
export class Waits {
  readonly #table: Table;
  readonly #reservations = new Set<Promise<void>>();
  readonly #reservedItems = new Map<string, number>();
  readonly #barriers = new Map<string, Set<{ worldSize: bigint; release: () => void }>>();

  constructor(table: Table) {
    this.#table = table;
  }

  /** Calls `wake` once all keys are present. Gives a function that ends the wait or reservation. */
  forKeys(keys: readonly string[], wake: () => void): () => void {
    let end = () => {};
    const attempt = () => {
      const missing = keys.findLast((key) => !this.#isAvailable(key));
      end();
      if (missing === undefined) {
        end = this.#reserve(keys);
        wake();
      } else {
        end = this.#table.watch([missing], () => this.#isAvailable(missing) && attempt());
      }
    };
    attempt();
    return () => end();
  }

  /** Counts an arrival, and calls `release` once there are enough. Gives a function that leaves. */
  atBarrier(key: string, worldSize: bigint, release: () => void): () => void {
    const arrivals = this.#table.add(key, 1n);
    const self = { worldSize, release };
    const waiting = this.#barriers.get(key) ?? new Set();
    this.#barriers.set(key, waiting.add(self));
    const leave = (waiter: typeof self) => {
      if (waiting.delete(waiter) && waiting.size === 0) this.#barriers.delete(key);
    };
    if (arrivals >= worldSize) {
      for (const waiter of waiting) {
        if (arrivals < waiter.worldSize) continue;
        leave(waiter);
        waiter.release();
      }
    }
    return () => leave(self);
  }

  /** Resolves when the current reservations have ended. */
  async reservationsEnded(): Promise<void> {
    await Promise.all(this.#reservations);
  }

  #isAvailable(key: string): boolean {
    if (this.#table.get(key)) return true;
    return this.#table.queueLength(key) > (this.#reservedItems.get(key) ?? 0);
  }

  #reserve(keys: readonly string[]): () => void {
    const queues = [...new Set(keys.filter((key) => !this.#table.get(key)))];
    for (const key of queues) this.#countReserved(key, 1);
    let end!: () => void;
    const reservation = new Promise<void>((resolve) => (end = resolve)).then(() => {
      clearTimeout(timer);
      this.#reservations.delete(reservation);
      for (const key of queues) this.#countReserved(key, -1);
      for (const key of queues) this.#table.notify(key);
    });
    const timer = setTimeout(end, RESERVATION_MS);
    this.#reservations.add(reservation);
    return end;
  }

  #countReserved(key: string, change: number): void {
    const items = (this.#reservedItems.get(key) ?? 0) + change;
    if (items > 0) this.#reservedItems.set(key, items);
    else this.#reservedItems.delete(key);
  }
}
