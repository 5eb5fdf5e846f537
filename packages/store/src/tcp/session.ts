// The server's side of one connection: parses each request, applies it and replies.
import type { Table } from "../table.js";
import type { Waits } from "./waits.js";
import {
  type Channel,
  MAGIC,
  MAX_KEY_BYTES,
  MAX_KEYS,
  MAX_VALUE_BYTES,
  Message,
  NOT_READY,
  Op,
  READY,
} from "./wire.js";

const EMPTY = Buffer.alloc(0);

export class Session {
  readonly #channel: Channel;
  readonly #table: Table;
  readonly #waits: Waits;
  #endWait = () => {};
  #waiting = false;

  constructor(channel: Channel, table: Table, waits: Waits) {
    this.#channel = channel;
    this.#table = table;
    this.#waits = waits;
  }

  /** The protocol has no error reply: when this rejects, the connection is to be closed. */
  async serveRequest(): Promise<void> {
    const { reader } = this.#channel;
    const op = await reader.u8();
    const reply = await this.#apply(op);
    if (reply) this.#channel.send(reply);
    // A woken client's reservation ends once the requests that it sent after waking are served.
    const cameBack = !this.#waiting && op !== Op.wait && op !== Op.cancelWait;
    if (cameBack && reader.isDrained) this.#endWait();
  }

  stopWaiting(): void {
    this.#waiting = false;
    this.#endWait();
  }

  async #apply(op: number): Promise<Message | void> {
    const { reader } = this.#channel;
    const table = this.#table;
    const reply = new Message();
    switch (op) {
      case Op.validate:
        if ((await reader.u32()) !== MAGIC) throw new Error("wrong magic number");
        return;
      case Op.ping:
        return reply.u32(await reader.u32());
      case Op.set:
        return table.set(...(await this.#entry()));
      case Op.append:
        return table.append(...(await this.#entry()));
      case Op.queuePush:
        return table.push(...(await this.#entry()));
      case Op.multiSet:
        for (const entry of await this.#list(() => this.#entry())) table.set(...entry);
        return;
      case Op.compareSet:
        return reply.bytes(table.compareSet(...(await this.#entry()), await this.#value()));
      case Op.add:
        return reply.i64(table.add(await this.#key(), await reader.i64()));
      case Op.deleteKey:
        return reply.i64(table.delete(await this.#key()) ? 1 : 0);
      case Op.get:
        return reply.bytes(table.get(await this.#key()) ?? EMPTY);
      case Op.multiGet:
        for (const key of await this.#keys()) reply.bytes(table.get(key) ?? EMPTY);
        return reply;
      case Op.check:
        return reply.u8((await this.#keys()).every((key) => table.has(key)) ? READY : NOT_READY);
      case Op.numKeys:
        return reply.i64(table.size);
      case Op.listKeys:
        return reply.list(table.keys().map((key) => Buffer.from(key, "latin1")));
      case Op.queueLen:
        return reply.i64(table.queueLength(await this.#key()));
      case Op.queuePop: {
        const key = await this.#key();
        reply.i64(table.queueLength(key));
        const item = table.pop(key);
        return item ? reply.bytes(item) : reply;
      }
      case Op.wait: {
        const keys = await this.#keys();
        return this.#startWaiting((wake) => this.#waits.forKeys(keys, wake));
      }
      case Op.barrier: {
        const [key, worldSize] = [await this.#key(), await reader.i64()];
        return this.#startWaiting((wake) => this.#waits.atBarrier(key, worldSize, wake));
      }
      case Op.cancelWait:
        if (this.#waiting) this.stopWaiting();
        return reply.u8(NOT_READY);
      default:
        throw new Error(`unknown opcode ${op}`);
    }
  }

  #startWaiting(start: (wake: () => void) => () => void): void {
    this.stopWaiting();
    this.#waiting = true;
    this.#endWait = start(() => {
      this.#waiting = false;
      this.#channel.send(new Message().u8(READY));
    });
  }

  /** Keys are arbitrary bytes, which latin1 keeps as they are. */
  async #key(): Promise<string> {
    return (await this.#channel.reader.bytes(MAX_KEY_BYTES)).toString("latin1");
  }

  #value(): Promise<Buffer> {
    return this.#channel.reader.bytes(MAX_VALUE_BYTES);
  }

  async #entry(): Promise<[string, Buffer]> {
    return [await this.#key(), await this.#value()];
  }

  #keys(): Promise<string[]> {
    return this.#list(() => this.#key());
  }

  async #list<T>(read: () => Promise<T>): Promise<T[]> {
    const { reader } = this.#channel;
    return reader.repeat(await reader.count(MAX_KEYS), read);
  }
}
