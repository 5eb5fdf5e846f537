// What all stores share: argument checks, timeouts, signals and closing, in front of a driver.
import {
  toBytes,
  toEntries,
  toInteger,
  toKey,
  toKeys,
  toOptions,
  toSignal,
  toTimeout,
} from "./arguments.js";
import { withTimeout } from "./waiting.js";
import type { Driver } from "./driver.js";
import { invalidArgument, nameKeys, StoreError } from "./errors.js";
import type { Store, StoreOptions, StoreValue, WaitOptions } from "./store.js";

export class DriverStore implements Store {
  readonly timeoutMs: number;
  readonly #driver: Driver;
  /** The calls under way, each with what `close()` does to it. */
  readonly #pending = new Map<Promise<unknown>, () => void>();
  #closed: Promise<void> | undefined;

  constructor(driver: Driver, options: StoreOptions) {
    this.#driver = driver;
    this.timeoutMs = toTimeout(toOptions(options).timeoutMs);
  }

  async set(key: string, value: StoreValue): Promise<void> {
    const entry = [toKey(key), this.#bytes(value)] as const;
    return this.#call("set", [key], (s) => this.#driver.multiSet([entry], s));
  }

  async get(key: string, options: WaitOptions = {}): Promise<Buffer> {
    const keys = [toKey(key)];
    const values = await this.#call("get", keys, (s) => this.#driver.multiGet(keys, s), options);
    return values[0]!;
  }

  async add(key: string, amount: number): Promise<number> {
    const step = BigInt(toInteger("amount", amount));
    const total = await this.#call("add", [toKey(key)], (s) => this.#driver.add(key, step, s));
    if (Number.isSafeInteger(Number(total))) return Number(total);
    throw invalidArgument(
      `${nameKeys([key])} is now ${total}, which a number cannot hold exactly; read it with get()`,
    );
  }

  async compareSet(key: string, expected: StoreValue, desired: StoreValue): Promise<Buffer> {
    const [from, to] = [this.#bytes(expected), this.#bytes(desired)];
    return this.#call("compareSet", [toKey(key)], (s) => this.#driver.compareSet(key, from, to, s));
  }

  async append(key: string, value: StoreValue): Promise<void> {
    const bytes = this.#bytes(value);
    return this.#call("append", [toKey(key)], (s) => this.#driver.append(key, bytes, s));
  }

  async wait(keys: readonly string[], options: WaitOptions = {}): Promise<void> {
    const list = toKeys(keys);
    return this.#call("wait", list, (s) => this.#driver.wait(list, s), options);
  }

  async check(keys: readonly string[]): Promise<boolean> {
    const list = toKeys(keys);
    return this.#call("check", list, (s) => this.#driver.check(list, s));
  }

  async deleteKey(key: string): Promise<boolean> {
    return this.#call("deleteKey", [toKey(key)], (s) => this.#driver.deleteKey(key, s));
  }

  async numKeys(): Promise<number> {
    return this.#call("numKeys", [], (s) => this.#driver.numKeys(s));
  }

  async listKeys(): Promise<string[]> {
    return this.#call("listKeys", [], (s) => this.#driver.listKeys(s));
  }

  async multiGet(keys: readonly string[], options: WaitOptions = {}): Promise<Buffer[]> {
    const list = toKeys(keys);
    return this.#call("multiGet", list, (s) => this.#driver.multiGet(list, s), options);
  }

  async multiSet(entries: Iterable<readonly [key: string, value: StoreValue]>): Promise<void> {
    const list = toEntries(entries, this.#driver.maxValueBytes);
    const keys = list.map(([key]) => key);
    return this.#call("multiSet", keys, (s) => this.#driver.multiSet(list, s));
  }

  async queuePush(key: string, value: StoreValue): Promise<void> {
    const bytes = this.#bytes(value);
    return this.#call("queuePush", [toKey(key)], (s) => this.#driver.queuePush(key, bytes, s));
  }

  async queuePop(key: string, options: WaitOptions = {}): Promise<Buffer> {
    const pop = (signal: AbortSignal) => this.#driver.queuePop(key, signal);
    return this.#call("queuePop", [toKey(key)], pop, options);
  }

  async queueLen(key: string): Promise<number> {
    return this.#call("queueLen", [toKey(key)], (s) => this.#driver.queueLen(key, s));
  }

  async barrier(key: string, worldSize: number, options: WaitOptions = {}): Promise<void> {
    toInteger("worldSize", worldSize, 1);
    const arrive = (signal: AbortSignal) => this.#driver.barrier(key, worldSize, signal);
    return this.#call("barrier", [toKey(key)], arrive, options);
  }

  close(): Promise<void> {
    if (!this.#closed) {
      this.#closed = Promise.allSettled(this.#pending.keys()).then(() => this.#driver.close());
      for (const interrupt of this.#pending.values()) interrupt();
    }
    return this.#closed;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #bytes(value: StoreValue): Buffer {
    return toBytes(value, this.#driver.maxValueBytes);
  }

  /** Only calls that wait have `options`, and only those are interrupted by `close()`. */
  async #call<T>(
    method: string,
    keys: readonly string[],
    work: (signal: AbortSignal) => Promise<T>,
    options?: WaitOptions,
  ): Promise<T> {
    const { timeoutMs = this.timeoutMs, signal } = options === undefined ? {} : toOptions(options);
    const describe = () => `${method}(${nameKeys(keys)}) on ${this.#driver.name}`;
    const closed = () => new StoreError("ERR_STORE_CLOSED", `${describe()} failed: it was closed`);
    if (this.#closed) throw closed();

    const stop = new AbortController();
    const limits = { timeoutMs: toTimeout(timeoutMs), signal: toSignal(signal), describe };
    const call = withTimeout(limits, work, stop);
    this.#pending.set(call, () => options && stop.abort(closed()));
    try {
      return await call;
    } finally {
      this.#pending.delete(call);
    }
  }
}
