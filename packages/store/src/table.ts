// Keys and queues in memory: the state of a HashStore and of a TcpStore's server.
import { addToCounter, isExpected } from "./values.js";

export class Table {
  readonly #values = new Map<string, Buffer>();
  readonly #queues = new Map<string, Buffer[]>();
  readonly #watchers = new Map<string, Set<() => void>>();

  get size(): number {
    return this.#values.size;
  }

  keys(): string[] {
    return [...this.#values.keys()];
  }

  get(key: string): Buffer | undefined {
    return this.#values.get(key);
  }

  has(key: string): boolean {
    return this.#values.has(key) || this.#queues.has(key);
  }

  set(key: string, value: Buffer): void {
    this.#values.set(key, value);
    this.notify(key);
  }

  delete(key: string): boolean {
    return this.#values.delete(key);
  }

  clear(): void {
    this.#values.clear();
    this.#queues.clear();
  }

  add(key: string, amount: bigint): bigint {
    const total = addToCounter(key, this.get(key), amount);
    this.set(key, Buffer.from(String(total)));
    return total;
  }

  compareSet(key: string, expected: Buffer, desired: Buffer): Buffer {
    if (isExpected(this.get(key), expected)) this.set(key, desired);
    return this.get(key) ?? expected;
  }

  append(key: string, value: Buffer): void {
    const start = this.get(key);
    this.set(key, start ? Buffer.concat([start, value]) : value);
  }

  push(key: string, value: Buffer): void {
    const queue = this.#queues.get(key) ?? [];
    queue.push(value);
    this.#queues.set(key, queue);
    this.notify(key);
  }

  peek(key: string): Buffer | undefined {
    return this.#queues.get(key)?.[0];
  }

  pop(key: string): Buffer | undefined {
    const queue = this.#queues.get(key);
    if (queue?.length === 1) this.#queues.delete(key);
    return queue?.shift();
  }

  queueLength(key: string): number {
    return this.#queues.get(key)?.length ?? 0;
  }

  /** Calls `watcher` after each write to one of `keys`, until the function it gives is called. */
  watch(keys: readonly string[], watcher: () => void): () => void {
    for (const key of keys) {
      this.#watchers.set(key, (this.#watchers.get(key) ?? new Set<() => void>()).add(watcher));
    }
    return () => {
      for (const key of keys) {
        const watchers = this.#watchers.get(key);
        if (watchers?.delete(watcher) && watchers.size === 0) this.#watchers.delete(key);
      }
    };
  }

  /** Calls the key's watchers, oldest first. */
  notify(key: string): void {
    for (const watcher of this.#watchers.get(key) ?? []) watcher();
  }
}
