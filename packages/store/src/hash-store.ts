// A store in the memory of one thread.
import { onAbort } from "./waiting.js";
import type { Driver, Entry } from "./driver.js";
import { Store, type StoreOptions } from "./store.js";
import { Table } from "./table.js";
import { addToCounter, unlessEmpty } from "./values.js";

/** A store in this thread's memory, for tests and for a group of one. */
export class HashStore extends Store {
  constructor(options: StoreOptions = {}) {
    super(new HashDriver(), options);
  }
}

class HashDriver implements Driver {
  readonly name = "a HashStore";
  readonly maxValueBytes = Infinity;
  readonly #table = new Table();

  async multiSet(entries: readonly Entry[]) {
    for (const [key, value] of entries) this.#table.set(key, value);
  }

  async add(key: string, amount: bigint) {
    if (!unlessEmpty(this.#table.get(key))) this.#table.delete(key);
    return this.#table.add(key, amount);
  }

  async compareSet(key: string, expected: Buffer, desired: Buffer) {
    return Buffer.from(this.#table.compareSet(key, expected, desired));
  }

  async append(key: string, value: Buffer) {
    this.#table.append(key, value);
  }

  async check(keys: readonly string[]) {
    return keys.every((key) => this.#table.has(key));
  }

  async deleteKey(key: string) {
    return this.#table.delete(key);
  }

  async numKeys() {
    return this.#table.size;
  }

  async listKeys() {
    return this.#table.keys();
  }

  async queuePush(key: string, value: Buffer) {
    this.#table.push(key, value);
  }

  async queueLen(key: string) {
    return this.#table.queueLength(key);
  }

  async wait(keys: readonly string[], signal: AbortSignal) {
    await this.#until(keys, signal, () => keys.every((key) => this.#table.has(key)));
  }

  multiGet(keys: readonly string[], signal: AbortSignal) {
    return this.#until(keys, signal, () => {
      const found = keys.every((key) => this.#table.get(key));
      return found && keys.map((key) => Buffer.from(this.#table.get(key)!));
    });
  }

  queuePop(key: string, signal: AbortSignal) {
    return this.#until([key], signal, () => this.#table.pop(key) ?? false);
  }

  async barrier(key: string, worldSize: number, signal: AbortSignal) {
    await this.add(key, 1n);
    await this.#until(
      [key],
      signal,
      () => addToCounter(key, this.#table.get(key), 0n) >= worldSize,
    );
  }

  async close() {}

  async #until<T>(keys: readonly string[], signal: AbortSignal, attempt: () => T | false) {
    let result = attempt();
    if (result !== false) return result;

    let wake = () => {};
    const unwatch = this.#table.watch(keys, () => wake());
    const unlisten = onAbort(signal, () => wake());
    try {
      while (result === false) {
        signal.throwIfAborted();
        await new Promise<void>((resolve) => (wake = resolve));
        result = attempt();
      }
      return result;
    } finally {
      unwatch();
      unlisten();
    }
  }
}
