// The server's waiting clients: when each is woken, and what it is owed afterwards.
import type { Table } from "../table.js";

/** How long a woken client has to come back for what it waited for. */
const TURN_MS = 2000;

/**
 * A client reads in two steps, a wait and then a get or a pop, and between them it has a turn.
 * During it the server does not shut down, and nobody else is woken for the same item, since
 * PyTorch's client fails if it is woken and then finds the queue empty.
 */
export class Waits {
  readonly #table: Table;
  readonly #turns = new Set<Promise<void>>();
  readonly #promisedItems = new Map<string, number>();
  readonly #barriers = new Map<string, Set<{ worldSize: bigint; release: () => void }>>();

  constructor(table: Table) {
    this.#table = table;
  }

  /** Calls `wake` once all keys are present. Gives a function that ends the wait, or the turn. */
  forKeys(keys: readonly string[], wake: () => void): () => void {
    let end = () => {};
    const attempt = () => {
      const missing = keys.findLast((key) => !this.#isAvailable(key));
      end();
      if (missing === undefined) {
        end = this.#startTurn(keys);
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
    const leave = (member: typeof self) => {
      if (waiting.delete(member) && waiting.size === 0) this.#barriers.delete(key);
    };
    if (arrivals >= worldSize) {
      for (const member of waiting) {
        if (arrivals < member.worldSize) continue;
        leave(member);
        member.release();
      }
    }
    return () => leave(self);
  }

  /** Resolves when the turns that are under way now have ended. */
  async turnsEnded(): Promise<void> {
    await Promise.all(this.#turns);
  }

  #isAvailable(key: string): boolean {
    if (this.#table.get(key)) return true;
    return this.#table.queueLength(key) > (this.#promisedItems.get(key) ?? 0);
  }

  #startTurn(keys: readonly string[]): () => void {
    const queues = [...new Set(keys.filter((key) => !this.#table.get(key)))];
    for (const key of queues) this.#promise(key, 1);
    let end!: () => void;
    const turn = new Promise<void>((resolve) => (end = resolve)).then(() => {
      clearTimeout(timer);
      this.#turns.delete(turn);
      for (const key of queues) this.#promise(key, -1);
      for (const key of queues) this.#table.notify(key);
    });
    const timer = setTimeout(end, TURN_MS);
    this.#turns.add(turn);
    return end;
  }

  #promise(key: string, change: number): void {
    const items = (this.#promisedItems.get(key) ?? 0) + change;
    if (items > 0) this.#promisedItems.set(key, items);
    else this.#promisedItems.delete(key);
  }
}
