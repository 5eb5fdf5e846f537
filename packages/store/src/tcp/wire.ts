// PyTorch's TCPStore wire format: a request is an opcode and its fields, little-endian.
import type { Socket } from "node:net";

export const Op = {
  validate: 0,
  set: 1,
  compareSet: 2,
  get: 3,
  add: 4,
  check: 5,
  wait: 6,
  numKeys: 7,
  deleteKey: 8,
  append: 9,
  multiGet: 10,
  multiSet: 11,
  cancelWait: 12,
  ping: 13,
  queuePush: 14,
  queuePop: 15,
  queueLen: 16,
  listKeys: 17,
  barrier: 18,
} as const;

/** The reply to check, wait and barrier when all is there. */
export const READY = 0;
/** The reply to check when a key is missing, and to cancelWait. */
export const NOT_READY = 1;

export const MAGIC = 0x3c85f7ce;
export const MAX_KEY_BYTES = 8192;
export const MAX_VALUE_BYTES = 8 * 1024 * 1024;
export const MAX_KEYS = 131_072;

/** A message up to this long is copied into one buffer, which is cheaper than a write per field. */
const JOIN_BYTES = 16 * 1024;

/** Builds the bytes of one or more requests or replies. */
export class Message {
  readonly #parts: Buffer[] = [];
  #length = 0;

  raw(bytes: Buffer): this {
    this.#parts.push(bytes);
    this.#length += bytes.length;
    return this;
  }

  u8(value: number): this {
    return this.raw(Buffer.of(value));
  }

  u32(value: number): this {
    const bytes = Buffer.allocUnsafe(4);
    bytes.writeUInt32LE(value);
    return this.raw(bytes);
  }

  i64(value: number | bigint): this {
    const bytes = Buffer.allocUnsafe(8);
    bytes.writeBigInt64LE(BigInt(value));
    return this.raw(bytes);
  }

  bytes(value: Buffer): this {
    return this.i64(value.length).raw(value);
  }

  list(values: readonly Buffer[]): this {
    this.i64(values.length);
    for (const value of values) this.bytes(value);
    return this;
  }

  writeTo(socket: Socket): void {
    socket.cork();
    if (this.#length <= JOIN_BYTES) socket.write(Buffer.concat(this.#parts));
    else for (const part of this.#parts) socket.write(part);
    socket.uncork();
  }
}

/** Reads fields from a stream. It holds only bytes that have arrived, whatever a length claims. */
export class Reader {
  readonly #chunks: AsyncIterator<Buffer>;
  #unread: Buffer = Buffer.alloc(0);

  constructor(chunks: AsyncIterator<Buffer>) {
    this.#chunks = chunks;
  }

  /** Whether all that has arrived was read. */
  get isDrained(): boolean {
    return this.#unread.length === 0;
  }

  async raw(length: number): Promise<Buffer> {
    const parts: Buffer[] = [];
    let missing = length;
    while (missing > this.#unread.length) {
      parts.push(this.#unread);
      missing -= this.#unread.length;
      const next = await this.#chunks.next();
      if (next.done) throw new Error("the other end closed the connection");
      this.#unread = next.value;
    }
    parts.push(this.#unread.subarray(0, missing));
    this.#unread = this.#unread.subarray(missing);
    return Buffer.concat(parts);
  }

  async u8(): Promise<number> {
    return (await this.raw(1)).readUInt8();
  }

  async u32(): Promise<number> {
    return (await this.raw(4)).readUInt32LE();
  }

  async i64(): Promise<bigint> {
    return (await this.raw(8)).readBigInt64LE();
  }

  async count(max = Number.MAX_SAFE_INTEGER): Promise<number> {
    const count = (await this.raw(8)).readBigUInt64LE();
    if (count > max) throw new Error(`a length of ${count} is past the limit of ${max}`);
    return Number(count);
  }

  async bytes(max?: number): Promise<Buffer> {
    return this.raw(await this.count(max));
  }

  async repeat<T>(count: number, read: () => Promise<T>): Promise<T[]> {
    const items: T[] = [];
    while (items.length < count) items.push(await read());
    return items;
  }
}

/** One end of a connection. */
export interface Channel {
  readonly reader: Reader;
  send(message: Message): void;
}

export function openChannel(socket: Socket): Channel {
  // An error reaches whoever reads next.
  socket.on("error", () => {});
  return {
    reader: new Reader(socket.iterator({ destroyOnReturn: false })),
    send: (message) => message.writeTo(socket),
  };
}

/** Keep-alive probes find a host that vanished without closing its connections. */
export const SOCKET_OPTIONS = { noDelay: true, keepAlive: true, keepAliveInitialDelay: 10_000 };
