// The store's operations as locked reads of, and appends to, a file.
import { isGivenUp, poll, withTimeout } from "../waiting.js";
import type { Driver, Entry } from "../driver.js";
import { wrapError } from "../errors.js";
import { PollingDriver } from "../polling-driver.js";
import { SerialQueue } from "../serial-queue.js";
import { isExpected, USER_PREFIX, userKeys } from "../values.js";
import { atExit } from "./at-exit.js";
import { loadAddon } from "./flock.js";
import { type Access, type Locked, Log } from "./log.js";
import { addTo, FileUsers } from "./users.js";
import { DELETE, EMPTY, POP, PUSH } from "./records.js";

const MAX_LOCK_PAUSE_MS = 20;

const full = (key: string) => USER_PREFIX + key;

export class FileDriver extends PollingDriver implements Driver {
  readonly name: string;
  readonly maxValueBytes = 2 ** 30;
  readonly #log: Log;
  readonly #order = new SerialQueue();
  readonly #timeoutMs: number;
  readonly #users: FileUsers;

  constructor(path: string, worldSize: number | undefined, timeoutMs: number) {
    super();
    this.name = `the FileStore at ${path}`;
    this.#log = new Log(path);
    this.#timeoutMs = timeoutMs;
    this.#users = new FileUsers(path, worldSize);
  }

  async open(): Promise<void> {
    loadAddon();
    try {
      await this.#timed("Opening", "create", (file) => this.#users.join(file));
    } catch (error) {
      this.#users.release();
      throw error;
    }
    atExit.add(this.#leaveAtExit);
  }

  multiSet(entries: readonly Entry[], signal: AbortSignal) {
    const records = entries.map(([key, value]) => [full(key), value] as const);
    return this.#access("write", signal, (file) => file.append(records));
  }

  add(key: string, amount: bigint, signal: AbortSignal) {
    return this.#access("write", signal, (file) => addTo(file, full(key), amount, key));
  }

  compareSet(key: string, expected: Buffer, desired: Buffer, signal: AbortSignal) {
    return this.#access("write", signal, (file) => {
      if (isExpected(file.table.get(full(key)), expected)) file.append([[full(key), desired]]);
      return Buffer.from(file.table.get(full(key)) ?? expected);
    });
  }

  append(key: string, value: Buffer, signal: AbortSignal) {
    return this.#access("write", signal, (file) => {
      file.append([[full(key), Buffer.concat([file.table.get(full(key)) ?? EMPTY, value])]]);
    });
  }

  check(keys: readonly string[], signal: AbortSignal) {
    return this.#access("read", signal, ({ table }) => keys.every((key) => table.has(full(key))));
  }

  deleteKey(key: string, signal: AbortSignal) {
    return this.#access("write", signal, (file) => {
      if (!file.table.get(full(key))) return false;
      file.append([[DELETE + full(key), EMPTY]]);
      return true;
    });
  }

  numKeys(signal: AbortSignal) {
    return this.#access("read", signal, ({ table }) => table.size);
  }

  listKeys(signal: AbortSignal) {
    return this.#access("read", signal, ({ table }) => userKeys(table.keys()));
  }

  queuePush(key: string, value: Buffer, signal: AbortSignal) {
    return this.#access("write", signal, (file) => file.append([[PUSH + full(key), value]]));
  }

  queueLen(key: string, signal: AbortSignal) {
    return this.#access("read", signal, ({ table }) => table.queueLength(full(key)));
  }

  async close() {
    atExit.delete(this.#leaveAtExit);
    try {
      await this.#timed("Closing", "write", (file) => this.#users.leave(file));
    } catch (error) {
      // The file is gone, and with it the count of users that closing would update.
      if (((error as Error).cause as NodeJS.ErrnoException)?.code !== "ENOENT") throw error;
    } finally {
      this.#users.release();
    }
  }

  protected tryGet(keys: readonly string[], signal: AbortSignal) {
    return this.#access("read", signal, ({ table }) => {
      const values = keys.map((key) => table.get(full(key)));
      return values.every((value) => value !== undefined) && values.map((v) => Buffer.from(v));
    });
  }

  protected tryPop(key: string, signal: AbortSignal) {
    return this.#access("write", signal, (file) => {
      const item = file.table.peek(full(key));
      if (item) file.append([[POP + full(key), EMPTY]]);
      return item ?? false;
    });
  }

  /** A process that ends without `close()` was not killed, and what it wrote must stay. */
  readonly #leaveAtExit = () => this.#log.tryAccess("write", (file) => this.#users.leave(file));

  #timed(what: string, access: Access, action: (file: Locked) => void): Promise<void> {
    const describe = () => `${what} ${this.name}, which another process keeps locked,`;
    return withTimeout({ timeoutMs: this.#timeoutMs, describe }, (signal) =>
      this.#access(access, signal, action),
    );
  }

  /** The lock is polled: waiting for it in the kernel would take one of libuv's four threads. */
  async #access<T>(access: Access, signal: AbortSignal, action: (file: Locked) => T): Promise<T> {
    const attempt = () => {
      if (isGivenUp(signal)) throw signal.reason;
      return this.#log.tryAccess(access, action);
    };
    try {
      return (await this.#order.run(() => poll(attempt, MAX_LOCK_PAUSE_MS))).result;
    } catch (cause) {
      throw wrapError("ERR_STORE_FILE", `Cannot use ${this.name}`, cause);
    }
  }
}
