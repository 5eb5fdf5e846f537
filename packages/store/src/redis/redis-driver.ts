// The store's operations on Redis: the keys are fields of one hash, and a queue is a list.
import { randomUUID } from "node:crypto";
import type { Driver, Entry } from "../driver.js";
import { explain, StoreError } from "../errors.js";
import { PollingDriver } from "../polling-driver.js";
import { notACounter } from "../values.js";
import type { Argument } from "./client.js";
import type { RedisConnection } from "./connection.js";
import * as scripts from "./scripts.js";

export class RedisDriver extends PollingDriver implements Driver {
  readonly name: string;
  /** Redis closes the connection at a longer one. */
  readonly maxValueBytes = 512 * 1024 * 1024;
  readonly #redis: RedisConnection;
  readonly #hash: string;
  readonly #index: string;
  #indexId: Argument = randomUUID();

  constructor(name: string, redis: RedisConnection, namespace: string) {
    super();
    this.name = name;
    this.#redis = redis;
    this.#hash = namespace;
    this.#index = `${namespace}:index`;
  }

  /** From now on, the loss of any of the namespace's data is noticed. */
  async join(): Promise<void> {
    const fields = await this.#redis.send<Buffer[]>(["HKEYS", this.#index]);
    const names = [this.#hash, ...fields.filter((field) => field.length > 0)];
    this.#indexId = await this.#run<Buffer>(scripts.JOIN, [], names);
  }

  async multiSet(entries: readonly Entry[]) {
    await this.#run(scripts.MULTI_SET, entries.flat());
  }

  async add(key: string, amount: bigint) {
    try {
      return BigInt(String(await this.#run<Buffer>(scripts.ADD, [key, String(amount)])));
    } catch (error) {
      throw /not an integer|would overflow/.test(explain(error)) ? notACounter(key) : error;
    }
  }

  compareSet(key: string, expected: Buffer, desired: Buffer) {
    return this.#run<Buffer>(scripts.COMPARE_SET, [key, expected, desired]);
  }

  async append(key: string, value: Buffer) {
    await this.#run(scripts.APPEND, [key, value]);
  }

  async check(keys: readonly string[]) {
    const names = [this.#hash, ...keys.map((key) => this.#queue(key))];
    return (await this.#run<string>(scripts.CHECK, keys, names)) === "1";
  }

  async deleteKey(key: string) {
    return (await this.#run<string>(scripts.DELETE_KEY, [key])) === "1";
  }

  async numKeys() {
    return Number(await this.#run(scripts.NUM_KEYS, []));
  }

  async listKeys() {
    return (await this.#run<Buffer[]>(scripts.LIST_KEYS, [])).map(String);
  }

  async queuePush(key: string, value: Buffer) {
    await this.#run(scripts.QUEUE_PUSH, [value], [this.#queue(key)]);
  }

  async queueLen(key: string) {
    return Number(await this.#run(scripts.QUEUE_LEN, [], [this.#queue(key)]));
  }

  async close() {
    this.#redis.close();
  }

  protected async tryGet(keys: readonly string[]) {
    return (await this.#run<Buffer[] | null>(scripts.MULTI_GET, keys)) ?? false;
  }

  protected async tryPop(key: string) {
    return (await this.#run<Buffer | null>(scripts.QUEUE_POP, [], [this.#queue(key)])) ?? false;
  }

  #queue(key: string): string {
    return `${this.#hash}:queue:${key}`;
  }

  /** `names` are the Redis keys that the script uses, besides the index. */
  async #run<Reply>(
    script: string,
    values: readonly Argument[],
    names: Argument[] = [this.#hash],
  ): Promise<Reply> {
    const keys = [String(names.length + 1), this.#index, ...names];
    try {
      return await this.#redis.send<Reply>(["EVAL", script, ...keys, this.#indexId, ...values]);
    } catch (cause) {
      if (!explain(cause).includes(scripts.KEYS_LOST)) throw cause;
      const message =
        `Redis has evicted keys of ${this.name}, or they were deleted. ` +
        "Give it more memory, or set its maxmemory-policy to noeviction or a volatile one";
      throw new StoreError("ERR_STORE_CONNECTION", message, { cause });
    }
  }
}
