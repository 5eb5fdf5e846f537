// The client's side of the protocol: builds requests within its limits, and parses the replies.
import { refuse } from "../arguments.js";
import { onAbort } from "../waiting.js";
import { USER_PREFIX, userKeys } from "../values.js";
import {
  type Channel,
  MAX_KEY_BYTES,
  MAX_KEYS,
  Message,
  NOT_READY,
  Op,
  READY,
  type Reader,
} from "./wire.js";

export const request = (op: number): Message => new Message().u8(op);

export function encodeKey(key: string): Buffer {
  const [length, max] = [Buffer.byteLength(key), MAX_KEY_BYTES - USER_PREFIX.length];
  if (length > max) throw refuse("A key's length", `at most ${max} bytes`, length);
  return Buffer.from(USER_PREFIX + key);
}

export function encodeKeys(keys: readonly string[]): Buffer[] {
  if (keys.length > MAX_KEYS) throw refuse("A list's length", `at most ${MAX_KEYS}`, keys.length);
  return keys.map(encodeKey);
}

export async function readUserKeys(reader: Reader): Promise<string[]> {
  const keys = await reader.repeat(await reader.count(), () => reader.bytes(MAX_KEY_BYTES));
  return userKeys(keys.map(String));
}

export async function readReady(reader: Reader): Promise<boolean> {
  const status = await reader.u8();
  if (status !== READY && status !== NOT_READY) throw new Error(`it sent the status ${status}`);
  return status === READY;
}

export function tryCheck(channel: Channel, keys: readonly Buffer[]): Promise<boolean> {
  channel.send(request(Op.check).list(keys));
  return readReady(channel.reader);
}

/** Checks first, because PyTorch's server without libuv disconnects at a key that is missing. */
export async function tryGet(channel: Channel, keys: readonly Buffer[]): Promise<Buffer[] | false> {
  return (await tryCheck(channel, keys)) && tryGetSeen(channel, keys);
}

/** A key that has just been deleted reads as empty, so a check in the same write tells the two apart. */
export async function tryGetSeen(
  channel: Channel,
  keys: readonly Buffer[],
): Promise<Buffer[] | false> {
  const { reader } = channel;
  channel.send(request(Op.check).list(keys).u8(Op.multiGet).list(keys));
  const found = await readReady(reader);
  const values = await reader.repeat(keys.length, () => reader.bytes());
  return found && values;
}

export async function tryPop(channel: Channel, key: Buffer): Promise<Buffer | false> {
  channel.send(request(Op.queuePop).bytes(key));
  return (await channel.reader.count()) > 0 && channel.reader.bytes();
}

/** Sends a wait or a barrier and cancels it on `signal`. Tells whether the server granted it. */
export async function block(
  channel: Channel,
  wait: Message,
  signal: AbortSignal,
): Promise<boolean> {
  channel.send(wait);
  let cancelled = false;
  const unlisten = onAbort(signal, () => {
    cancelled = true;
    channel.send(request(Op.cancelWait));
  });
  const granted = await readReady(channel.reader).finally(unlisten);
  if (!granted && !cancelled) throw new Error("it cancelled a wait unasked");
  // The grant crossed the cancellation, whose own reply follows.
  if (granted && cancelled) await readReady(channel.reader);
  return granted;
}
