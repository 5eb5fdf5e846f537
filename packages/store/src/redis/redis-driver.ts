// The store's operations as Redis commands: the keys are fields of one hash, and a queue is a list.
import type { Driver, Entry } from "../driver.js";
import { explain } from "../errors.js";
import { PollingDriver } from "../polling-driver.js";
import { notACounter } from "../values.js";
import type { Argument, RedisConnection } from "./connection.js";

// Scripts run atomically. KEYS[1] is the hash.
const COMPARE_SET = `
  local value = redis.call("HGET", KEYS[1], ARGV[1])
  if (value or "") ~= ARGV[2] then return value or ARGV[2] end
  redis.call("HSET", KEYS[1], ARGV[1], ARGV[3])
  return ARGV[3]`;
const APPEND = `
  redis.call("HSET", KEYS[1], ARGV[1], (redis.call("HGET", KEYS[1], ARGV[1]) or "") .. ARGV[2])`;
const CHECK = `
  for i, key in ipairs(ARGV) do
    if redis.call("HEXISTS", KEYS[1], key) == 0 and redis.call("EXISTS", KEYS[i + 1]) == 0 then
      return 0
    end
  end
  return 1`;

export class RedisDriver extends PollingDriver implements Driver {
  readonly name: string;
  /** Redis closes the connection at a longer one. */
  readonly maxValueBytes = 512 * 1024 * 1024;
  readonly #redis: RedisConnection;
  readonly #hash: string;

  constructor(redis: RedisConnection, namespace: string) {
    super();
    this.name = redis.name;
    this.#redis = redis;
    this.#hash = namespace;
  }

  async multiSet(entries: readonly Entry[]) {
    if (entries.length > 0) await this.#redis.send(["HSET", this.#hash, ...entries.flat()]);
  }

  async add(key: string, amount: bigint) {
    try {
      return BigInt(await this.#redis.send<string>(["HINCRBY", this.#hash, key, String(amount)]));
    } catch (error) {
      throw /not an integer|would overflow/.test(explain(error)) ? notACounter(key) : error;
    }
  }

  compareSet(key: string, expected: Buffer, desired: Buffer) {
    return this.#run<Buffer>(COMPARE_SET, [key, expected, desired]);
  }

  async append(key: string, value: Buffer) {
    await this.#run(APPEND, [key, value]);
  }

  async check(keys: readonly string[]) {
    const queues = keys.map((key) => this.#queue(key));
    return (await this.#run<string>(CHECK, keys, queues)) === "1";
  }

  async deleteKey(key: string) {
    return (await this.#redis.send<string>(["HDEL", this.#hash, key])) === "1";
  }

  async numKeys() {
    return Number(await this.#redis.send(["HLEN", this.#hash]));
  }

  async listKeys() {
    return (await this.#redis.send<Buffer[]>(["HKEYS", this.#hash])).map(String);
  }

  async queuePush(key: string, value: Buffer) {
    await this.#redis.send(["RPUSH", this.#queue(key), value]);
  }

  async queueLen(key: string) {
    return Number(await this.#redis.send(["LLEN", this.#queue(key)]));
  }

  async close() {
    this.#redis.close();
  }

  protected async tryGet(keys: readonly string[]) {
    if (keys.length === 0) return [];
    const values = await this.#redis.send<(Buffer | null)[]>(["HMGET", this.#hash, ...keys]);
    return values.every((value) => value !== null) && values;
  }

  protected async tryPop(key: string) {
    return (await this.#redis.send<Buffer | null>(["LPOP", this.#queue(key)])) ?? false;
  }

  #queue(key: string): string {
    return `${this.#hash}:queue:${key}`;
  }

  #run<Reply>(script: string, values: readonly Argument[], queues: string[] = []): Promise<Reply> {
    const names = [this.#hash, ...queues];
    return this.#redis.send(["EVAL", script, String(names.length), ...names, ...values]);
  }
}
