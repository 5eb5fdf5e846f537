// The store's operations as requests to a server, ours or PyTorch's.
import { poll } from "../waiting.js";
import type { Driver, Entry } from "../driver.js";
import { SerialQueue } from "../serial-queue.js";
import { addToCounter } from "../values.js";
import type { Pool } from "./pool.js";
import {
  block,
  encodeKey,
  encodeKeys,
  readUserKeys,
  request,
  tryCheck,
  tryGet,
  tryPop,
} from "./requests.js";
import type { ServerThread } from "./server-thread.js";
import { type Channel, MAX_VALUE_BYTES, type Message, Op, type Reader } from "./wire.js";

/** Counts the clients that were given a world size. */
const JOINED_KEY = Buffer.from("init/");

type Exchange<T> = (channel: Channel) => Promise<T | false>;

export class TcpClient implements Driver {
  readonly name: string;
  readonly maxValueBytes = MAX_VALUE_BYTES;
  readonly #pool: Pool;
  readonly #server: ServerThread | undefined;
  /** Keeps calls in order across connections. A call leaves the queue when it starts to wait. */
  readonly #order = new SerialQueue();

  constructor(pool: Pool, server?: ServerThread) {
    this.name = `the TcpStore at ${pool.address}`;
    this.#pool = pool;
    this.#server = server;
  }

  /** Counts this client as joined, and waits until `quorum` have. `onCount` gets each new count. */
  async join(quorum: number, signal: AbortSignal, onCount: (joined: bigint) => void) {
    const count = (step: number) =>
      this.#ask(request(Op.add).bytes(JOINED_KEY).i64(step), (reader) => reader.i64());
    const isQuorum = (joined: bigint) => {
      onCount(joined);
      return joined >= quorum;
    };
    if (!isQuorum(await count(1))) await poll(async () => isQuorum(await count(0)), 50, signal);
  }

  multiSet(entries: readonly Entry[]) {
    const keys = encodeKeys(entries.map(([key]) => key));
    const message = request(Op.multiSet).i64(entries.length);
    entries.forEach(([, value], index) => message.bytes(keys[index]!).bytes(value));
    return this.#write(message);
  }

  add(key: string, amount: bigint) {
    const message = request(Op.add).bytes(encodeKey(key)).i64(amount);
    return this.#order.run(() =>
      this.#count(key, amount, (channel) => {
        channel.send(message);
        return channel.reader.i64();
      }),
    );
  }

  compareSet(key: string, expected: Buffer, desired: Buffer) {
    const message = request(Op.compareSet).bytes(encodeKey(key)).bytes(expected).bytes(desired);
    return this.#ask(message, (reader) => reader.bytes());
  }

  append(key: string, value: Buffer) {
    return this.#write(request(Op.append).bytes(encodeKey(key)).bytes(value));
  }

  check(keys: readonly string[]) {
    const list = encodeKeys(keys);
    return this.#inOrder((channel) => tryCheck(channel, list));
  }

  async deleteKey(key: string) {
    return (await this.#ask(request(Op.deleteKey).bytes(encodeKey(key)), (r) => r.count(1))) === 1;
  }

  numKeys() {
    return this.#ask(request(Op.numKeys), (reader) => reader.count());
  }

  listKeys() {
    return this.#ask(request(Op.listKeys), readUserKeys);
  }

  queuePush(key: string, value: Buffer) {
    return this.#write(request(Op.queuePush).bytes(encodeKey(key)).bytes(value));
  }

  queueLen(key: string) {
    return this.#ask(request(Op.queueLen).bytes(encodeKey(key)), (reader) => reader.count());
  }

  async wait(keys: readonly string[], signal: AbortSignal) {
    const list = encodeKeys(keys);
    const check: Exchange<true> = (channel) => tryCheck(channel, list);
    // PyTorch's server may exit as soon as it has woken a client, so a failed check counts as success.
    await this.#until(list, signal, check, (channel) => check(channel).catch(() => true));
  }

  multiGet(keys: readonly string[], signal: AbortSignal) {
    const list = encodeKeys(keys);
    return this.#until(list, signal, (channel) => tryGet(channel, list));
  }

  queuePop(key: string, signal: AbortSignal) {
    const queue = encodeKey(key);
    return this.#until([queue], signal, (channel) => tryPop(channel, queue));
  }

  async barrier(key: string, worldSize: number, signal: AbortSignal) {
    const message = request(Op.barrier).bytes(encodeKey(key)).i64(worldSize);
    await this.#order.run(() => {});
    const released = await this.#count(key, 1n, (channel) => block(channel, message, signal));
    if (!released) throw signal.reason;
  }

  async close() {
    await this.#pool.close();
    await this.#server?.stop();
  }

  #inOrder<T>(exchange: (channel: Channel) => Promise<T>): Promise<T> {
    return this.#order.run(() => this.#pool.use(exchange));
  }

  #ask<T>(message: Message, readReply: (reader: Reader) => Promise<T>): Promise<T> {
    return this.#inOrder((channel) => {
      channel.send(message);
      return readReply(channel.reader);
    });
  }

  /** A write has no reply, so a ping behind it confirms it. */
  async #write(message: Message): Promise<void> {
    await this.#ask(message.u8(Op.ping).u32(0), (reader) => reader.u32());
  }

  /** Runs a request that adds to a counter. A server refuses by disconnecting, so this finds why. */
  async #count<T>(key: string, amount: bigint, exchange: (channel: Channel) => Promise<T>) {
    try {
      return await this.#pool.use(exchange, true);
    } catch (error) {
      const read = (channel: Channel) => tryGet(channel, [encodeKey(key)]);
      const values = await this.#pool.use(read).catch(() => false as const);
      if (values) addToCounter(key, values[0], amount);
      throw this.#pool.giveUp(error);
    }
  }

  /** Attempts once in order, and again whenever the server says that the keys are there. */
  async #until<T>(keys: Buffer[], signal: AbortSignal, attempt: Exchange<T>, retry = attempt) {
    const wait = request(Op.wait).list(keys);
    let result = await this.#inOrder(attempt);
    while (result === false) {
      signal.throwIfAborted();
      result = await this.#pool.use(
        async (channel) => (await block(channel, wait, signal)) && retry(channel),
      );
    }
    return result;
  }
}
