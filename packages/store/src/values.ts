// PyTorch's rules for keys, counters and compare-and-set.
import { invalidArgument, nameKeys, type StoreError } from "./errors.js";

/** In PyTorch's formats, this sets users' keys apart from the store's own. */
export const USER_PREFIX = "/";

export const userKeys = (keys: readonly string[]): string[] =>
  keys.filter((key) => key.startsWith(USER_PREFIX)).map((key) => key.slice(USER_PREFIX.length));

export const notACounter = (key: string): StoreError =>
  invalidArgument(`Cannot add to ${nameKeys([key])}: its value, or the sum, is no 64-bit integer`);

/** The counter that `value` holds, plus `amount`. */
export function addToCounter(key: string, value: Buffer | undefined, amount: bigint): bigint {
  const text = value?.toString("latin1", 0, 21) ?? "0";
  if (!/^(0|-?[1-9]\d{0,18})$/.test(text)) throw notACounter(key);
  const total = BigInt(text) + amount;
  if (total !== BigInt.asIntN(64, total)) throw notACounter(key);
  return total;
}

export const isExpected = (value: Buffer | undefined, expected: Buffer): boolean =>
  value ? value.equals(expected) : expected.length === 0;
