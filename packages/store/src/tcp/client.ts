// The store's operations as requests to a server, ours or PyTorch's.
import { poll } from "../waiting.js";
import type { Driver, Entry } from "../driver.js";
import { SerialQueue } from "../serial-queue.js";
import type { Pool } from "./pool.js";
import { badCounter, type Diagnose, missingOperation } from "./refusals.js";
import {
  block,
  encodeKey,
  encodeKeys,
  readReady,
  readUserKeys,
  request,
  tryCheck,
  tryGet,
  tryGetSeen,
  tryPop,
} from "./requests.js";
import type { StoreServer } from "./serving.js";
import { type Channel, MAX_VALUE_BYTES, type Message, Op, type Reader } from "./wire.js";

/** Counts the clients that were given a world size. */
const JOINED_KEY = Buffer.from("init/");

type Exchange<T> = (channel: Channel) => Promise<T | false>;

export class TcpClient implements Driver {
  readonly name: string;
  readonly maxValueBytes = MAX_VALUE_BYTES;
  readonly #pool: Pool;
  readonly #server: StoreServer | undefined;
  /** Keeps calls in order across connections. A call leaves the queue when it starts to wait. */
  readonly #order = new SerialQueue();

  constructor(pool: Pool, server?: StoreServer) {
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
    return this.#ask(message, (reader) => reader.i64(), badCounter(key));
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
    return this.#ask(request(Op.listKeys), readUserKeys, missingOperation(this.name, "listKeys()"));
  }

  queuePush(key: string, value: Buffer) {
    return this.#write(
      request(Op.queuePush).bytes(encodeKey(key)).bytes(value),
      missingOperation(this.name, "queues"),
    );
  }

  queueLen(key: string) {
    const message = request(Op.queueLen).bytes(encodeKey(key));
    return this.#ask(message, (reader) => reader.count(), missingOperation(this.name, "queues"));
  }

  async wait(keys: readonly string[], signal: AbortSignal) {
    const list = encodeKeys(keys);
    const check: Exchange<true> = (channel) => tryCheck(channel, list);
    // PyTorch's server may exit as soon as it has woken a client, so a failed check counts as success.
    const recheck: Exchange<true> = (channel) => check(channel).catch(() => true);
    await this.#until(list, signal, this.#inOrder(check), recheck);
  }

  multiGet(keys: readonly string[], signal: AbortSignal) {
    const list = encodeKeys(keys);
    const first = this.#inOrder((channel) => tryGet(channel, list));
    return this.#until(list, signal, first, (channel) => tryGetSeen(channel, list));
  }

  queuePop(key: string, signal: AbortSignal) {
    const queue = encodeKey(key);
    const pop: Exchange<Buffer> = (channel) => tryPop(channel, queue);
    return this.#until(
      [queue],
      signal,
      this.#inOrder(pop, missingOperation(this.name, "queues")),
      pop,
    );
  }

  async barrier(key: string, worldSize: number, signal: AbortSignal) {
    const message = request(Op.barrier).bytes(encodeKey(key)).i64(worldSize);
    await this.#order.run(() => {});
    const diagnose: Diagnose = async (channel) =>
      (await badCounter(key)(channel)) ?? missingOperation(this.name, "barrier()")(channel);
    const released = await this.#use((channel) => block(channel, message, signal), diagnose);
    if (!released) throw signal.reason;
  }

  async close() {
    await this.#pool.close();
    await this.#server?.stop();
  }

  #inOrder<T>(exchange: (channel: Channel) => Promise<T>, diagnose?: Diagnose): Promise<T> {
    return this.#order.run(() => this.#use(exchange, diagnose));
  }

  #ask<T>(message: Message, readReply: (reader: Reader) => Promise<T>, diagnose?: Diagnose) {
    const exchange = (channel: Channel) => {
      channel.send(message);
      return readReply(channel.reader);
    };
    return this.#inOrder(exchange, diagnose);
  }

  /** A write has no reply, so a check of no keys behind it confirms it. Not every server has a ping. */
  async #write(message: Message, diagnose?: Diagnose): Promise<void> {
    await this.#ask(message.u8(Op.check).list([]), readReady, diagnose);
  }

  /** A server refuses a request by disconnecting. It is lost, unless `diagnose` finds a reason. */
  async #use<T>(exchange: (channel: Channel) => Promise<T>, diagnose?: Diagnose): Promise<T> {
    if (!diagnose) return this.#pool.use(exchange);
    try {
      return await this.#pool.use(exchange, true);
    } catch (error) {
      throw (await this.#pool.use(diagnose).catch(() => undefined)) ?? this.#pool.giveUp(error);
    }
  }

  /** After the `first` attempt, retries whenever the server says that the keys are there. */
  async #until<T>(
    keys: Buffer[],
    signal: AbortSignal,
    first: Promise<T | false>,
    retry: Exchange<T>,
  ) {
    const wait = request(Op.wait).list(keys);
    let result = await first;
    while (result === false) {
      signal.throwIfAborted();
      result = await this.#pool.use(
        async (channel) => (await block(channel, wait, signal)) && retry(channel),
      );
    }
    return result;
  }
}
