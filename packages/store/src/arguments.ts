// Checks arguments at run time, for callers in plain JavaScript.
import type { Entry } from "./driver.js";
import { invalidArgument, type StoreError } from "./errors.js";

export function refuse(name: string, expected: string, value: unknown): StoreError {
  const shown =
    typeof value === "string"
      ? JSON.stringify(value.slice(0, 80))
      : Object(value) === value
        ? Object.prototype.toString.call(value)
        : String(value);
  return invalidArgument(`${name} must be ${expected}, not ${shown}`);
}

export function toKey(key: unknown, name = "A key"): string {
  if (typeof key !== "string") throw refuse(name, "a string", key);
  // UTF-8 turns every lone surrogate into the same bytes, so distinct keys would collide.
  if (/\p{Surrogate}/u.test(key)) throw refuse(name, "well-formed Unicode", key);
  return key;
}

export function toKeys(keys: unknown): string[] {
  if (!Array.isArray(keys)) throw refuse("keys", "an array of strings", keys);
  return Array.from(keys, (key) => toKey(key));
}

/** Copies the value, so that the caller may reuse its buffer as soon as the call has returned. */
export function toBytes(value: unknown, maxBytes: number): Buffer {
  if (typeof value !== "string" && !ArrayBuffer.isView(value)) {
    throw refuse("A value", "a string or a Uint8Array", value);
  }
  const length = Buffer.byteLength(value as string | Uint8Array);
  if (length > maxBytes) throw refuse("A value's length", `at most ${maxBytes} bytes`, length);
  if (typeof value === "string") return Buffer.from(value);
  return Buffer.from(new Uint8Array(value.buffer, value.byteOffset, length));
}

export function toEntries(entries: unknown, maxBytes: number): Entry[] {
  if (!(Symbol.iterator in Object(entries))) throw refuse("entries", "a list of pairs", entries);
  return Array.from(entries as Iterable<unknown>, (entry) => {
    if (!Array.isArray(entry) || entry.length !== 2) {
      throw refuse("An entry", "a [key, value] pair", entry);
    }
    return [toKey(entry[0]), toBytes(entry[1], maxBytes)];
  });
}

export function toInteger(name: string, value: unknown, min = -Infinity, max = Infinity): number {
  if (typeof value !== "number" || !Number.isSafeInteger(value)) {
    throw refuse(name, "an integer", value);
  }
  if (value < min) throw refuse(name, `at least ${min}`, value);
  if (value > max) throw refuse(name, `at most ${max}`, value);
  return value;
}

export function toText(name: string, value: unknown): string {
  if (typeof value === "string" && value !== "") return value;
  throw refuse(name, "a string that is not empty", value);
}

export function toTimeout(timeoutMs: unknown = 300_000): number {
  if (typeof timeoutMs === "number" && timeoutMs >= 0) return timeoutMs;
  throw refuse("timeoutMs", "a number of milliseconds, 0 or more", timeoutMs);
}

export function toOptions<T extends object>(options: T): T {
  if (typeof options === "object" && options !== null) return options;
  throw refuse("options", "an object", options);
}

export function toSignal(signal: unknown): AbortSignal | undefined {
  if (signal === undefined || signal instanceof AbortSignal) return signal;
  throw refuse("signal", "an AbortSignal", signal);
}
