// PyTorch's FileStore format: a log of records, each a key and a value behind their u32 lengths.
import type { Entry } from "../driver.js";
import type { Table } from "../table.js";
import { USER_PREFIX } from "../values.js";

export const DELETE = "-";
/** PyTorch's FileStore has no queues. It reads these records as deletions of keys that it lacks. */
export const PUSH = "-push";
export const POP = "-pop";
export const OPEN_COUNT = "refcount/";
export const CLOSE_COUNT = "cleanup/";
/** A queue with an item for each of our processes that opened the file with a world size. */
export const LOCK_HOLDERS = ":members";
export const EMPTY = Buffer.alloc(0);

export function encodeRecords(records: readonly Entry[]): Buffer {
  const fields = records.flatMap(([key, value]) => [Buffer.from(key), value]);
  return Buffer.concat(
    fields.flatMap((field) => {
      const length = Buffer.allocUnsafe(4);
      length.writeUInt32LE(field.length);
      return [length, field];
    }),
  );
}

/**
 * Applies the whole records at the start of `bytes`, and gives their length. What is left is a
 * record whose writer was killed. Throws at a key that no store writes, having applied nothing.
 */
export function replayRecords(bytes: Buffer, table: Table): number {
  const changes: (() => unknown)[] = [];
  let length = 0;
  for (;;) {
    const key = readField(bytes, length);
    const value = key && readField(bytes, length + 4 + key.length);
    if (!key || !value) break;
    changes.push(toChange(key.toString(), value, table));
    length += 8 + key.length + value.length;
  }
  for (const change of changes) change();
  return length;
}

/** Whether `bytes` could be the start of the record that every store's file begins with. */
export function isStartOfLog(bytes: Buffer): boolean {
  const first = encodeRecords([[OPEN_COUNT, Buffer.from("1")]]);
  return first.subarray(0, bytes.length).equals(bytes);
}

function readField(bytes: Buffer, offset: number): Buffer | undefined {
  if (offset + 4 > bytes.length) return undefined;
  const end = offset + 4 + bytes.readUInt32LE(offset);
  return end <= bytes.length ? bytes.subarray(offset + 4, end) : undefined;
}

function toChange(key: string, value: Buffer, table: Table): () => unknown {
  if (key.startsWith(USER_PREFIX) || key === OPEN_COUNT || key === CLOSE_COUNT) {
    return () => table.set(key, Buffer.from(value));
  }
  if (key.startsWith(PUSH)) return () => table.push(key.slice(PUSH.length), Buffer.from(value));
  if (key.startsWith(POP)) return () => table.pop(key.slice(POP.length));
  if (key.startsWith(DELETE + USER_PREFIX)) return () => table.delete(key.slice(DELETE.length));
  throw new Error("it is damaged, or is not a FileStore's file");
}
