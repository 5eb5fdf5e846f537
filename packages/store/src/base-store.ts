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
import { withDeadline } from "./deadline.js";
import type { Driver } from "./driver.js";
import { invalidArgument, nameKeys, StoreError } from "./errors.js";
import type { Store, StoreOptions, StoreValue, WaitOptions } from "./store.js";

export abstract class BaseStore implements Store {
  readonly timeoutMs: number;
  readonly #driver: Driver;
  /** The calls under way, each with what `close()` does to it. */
  readonly #pending = new Map<Promise<unknown>, () => void>();
  #closed: Promise<void> | undefined;

  protected constructor(driver: Driver, options: StoreOptions) {
    this.#driver = driver;
    this.timeoutMs = toTimeout(toOptions(options).timeoutMs);
  }

  async set(key: string, value: StoreValue): Promise<void> {
    const entry = [toKey(key), this.#bytes(value)] as const;
    return this.#call("set", [key], () => this.#driver.multiSet([entry]));
  }

  async get(key: string, options: WaitOptions = {}): Promise<Buffer> {
    const keys = [toKey(key)];
    const values = await this.#call("get", keys, (s) => this.#driver.multiGet(keys, s), options);
    return values[0]!;
  }

  async add(key: string, amount: number): Promise<number> {
    const step = BigInt(toInteger("amount", amount));
    const total = await this.#call("add", [toKey(key)], () => this.#driver.add(key, step));
    if (Number.isSafeInteger(Number(total))) return Number(total);
    throw invalidArgument(
      `${nameKeys([key])} is now ${total}, which a number cannot hold exactly; read it with get()`,
    );
  }

  async compareSet(key: string, expected: StoreValue, desired: StoreValue): Promise<Buffer> {
    const [from, to] = [this.#bytes(expected), this.#bytes(desired)];
    return this.#call("compareSet", [toKey(key)], () => this.#driver.compareSet(key, from, to));
  }

  async append(key: string, value: StoreValue): Promise<void> {
    const bytes = this.#bytes(value);
    return this.#call("append", [toKey(key)], () => this.#driver.append(key, bytes));
  }

  async wait(keys: readonly string[], options: WaitOptions = {}): Promise<void> {
    const list = toKeys(keys);
    return this.#call("wait", list, (signal) => this.#driver.wait(list, signal), options);
  }

  async check(keys: readonly string[]): Promise<boolean> {
    const list = toKeys(keys);
    return this.#call("check", list, () => this.#driver.check(list));
  }

  async deleteKey(key: string): Promise<boolean> {
    return this.#call("deleteKey", [toKey(key)], () => this.#driver.deleteKey(key));
  }

  async numKeys(): Promise<number> {
    return this.#call("numKeys", [], () => this.#driver.numKeys());
  }

  async listKeys(): Promise<string[]> {
    return this.#call("listKeys", [], () => this.#driver.listKeys());
  }

  async multiGet(keys: readonly string[], options: WaitOptions = {}): Promise<Buffer[]> {
    const list = toKeys(keys);
    return this.#call("multiGet", list, (signal) => this.#driver.multiGet(list, signal), options);
  }

  async multiSet(entries: Iterable<readonly [key: string, value: StoreValue]>): Promise<void> {
    const list = toEntries(entries, this.#driver.maxValueBytes);
    const keys = list.map(([key]) => key);
    return this.#call("multiSet", keys, () => this.#driver.multiSet(list));
  }

  async queuePush(key: string, value: StoreValue): Promise<void> {
    const bytes = this.#bytes(value);
    return this.#call("queuePush", [toKey(key)], () => this.#driver.queuePush(key, bytes));
  }

  async queuePop(key: string, options: WaitOptions = {}): Promise<Buffer> {
    const pop = (signal: AbortSignal) => this.#driver.queuePop(key, signal);
    return this.#call("queuePop", [toKey(key)], pop, options);
  }

  async queueLen(key: string): Promise<number> {
    return this.#call("queueLen", [toKey(key)], () => this.#driver.queueLen(key));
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
    const call = withDeadline(limits, work, stop);
    this.#pending.set(call, () => options && stop.abort(closed()));
    try {
      return await call;
    } finally {
      this.#pending.delete(call);
    }
  }
}
