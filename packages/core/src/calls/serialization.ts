// Turns a structured-clone value into bytes and back, and refuses one that would not come back.
import { DefaultSerializer, Deserializer, deserialize, serialize } from "node:v8";
import { DistError, invalidArgument } from "../errors.js";
import { textOf } from "../show.js";

/**
 * V8 recurses, so the true limit is the stack, and it depends on the value, the Node and the CPU.
 * This many levels of any kind fit on all of them. A deeper value is sent if it can be read back.
 */
const SAFE_DEPTH = 1300;

/** Spare arguments, which take 8 KiB of stack: the receiver reads from other frames than the sender. */
const HEADROOM: readonly number[] = Array.from({ length: 1024 }, () => 0);

/** The format gives an array's length 32 bits. On Node 20 it is also the most that a Buffer holds. */
const SIZE_LIMIT = 2 ** 32;

const TOO_DEEP =
  `it is nested too deeply for the stack. Keep it within ${SAFE_DEPTH} levels, ` +
  "for example by sending a linked list as an array";

const TOO_LARGE =
  "it is over the limit of 4 GiB. Send it in parts, or send its arrays as tensors, which may be larger";

/** Node gives these failures no codes, so they are matched by their messages. */
function explain(error: unknown): string {
  const message = textOf(error);
  if (message.startsWith("Maximum call stack size exceeded")) return TOO_DEEP;
  const isTooLarge = /^(Cannot create a Buffer larger|Invalid typed array length|#<ArrayBuffer> )/;
  return isTooLarge.test(message) ? TOO_LARGE : message;
}

/** From Node 22 on, `serialize` takes an array of 4 GiB or more, and silently wraps its length. */
function checkArrayLengths(value: unknown): void {
  const _writeHostObject = ({ byteLength }: ArrayBufferView): void => {
    if (byteLength >= SIZE_LIMIT) throw new RangeError(TOO_LARGE);
  };
  Object.assign(new DefaultSerializer(), { _writeHostObject }).writeValue(value);
}

/** Like `deserialize`, but it steps over each TypedArray: its type, its length and its bytes. */
function skim(bytes: Uint8Array): void {
  const reader = new Deserializer(bytes);
  const _readHostObject = (): Uint8Array => {
    reader.readUint32();
    return reader.readRawBytes(reader.readUint32());
  };
  Object.assign(reader, { _readHostObject }).readHeader();
  reader.readValue();
}

/** Reading takes more stack than writing, so a value that was written may still be too deep. */
function checkReadable(bytes: Uint8Array): void {
  try {
    skim(bytes);
  } catch {
    // Skimming also fails on Bun, and on host objects other than arrays, so the real reader decides.
    deserialize(bytes);
  }
}

export function encode(value: unknown): Uint8Array {
  try {
    const bytes = serialize(value);
    if (bytes.length > SIZE_LIMIT) checkArrayLengths(value);
    // Each level has an opening and a closing tag, so a short value cannot be a deep one.
    if (bytes.length > 2 * SAFE_DEPTH) Reflect.apply(checkReadable, null, [bytes, ...HEADROOM]);
    return bytes;
  } catch (cause) {
    throw invalidArgument(`the value cannot be sent: ${explain(cause)}`, cause);
  }
}

/** Throws UNREADABLE and not a refusal, since the other ranks have completed the call and gone on. */
export function decode(bytes: Uint8Array): unknown {
  try {
    return deserialize(bytes);
  } catch (cause) {
    const message = `a value arrived, but cannot be read: ${explain(cause)}`;
    throw new DistError("ERR_DIST_UNREADABLE", message, { cause });
  }
}
