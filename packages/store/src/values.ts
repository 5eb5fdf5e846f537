// PyTorch's rules for keys, counters and compare-and-set.
import { invalidArgument, nameKeys, type StoreError } from "./errors.js";

/** In PyTorch's formats, this sets users' keys apart from the store's own. */
export const USER_PREFIX = "/";

export const userKeys = (keys: readonly string[]): string[] =>
  keys.filter((key) => key.startsWith(USER_PREFIX)).map((key) => key.slice(USER_PREFIX.length));

export const notACounter = (key: string): StoreError =>
  invalidArgument(`Cannot add to ${nameKeys([key])}: its value, or the sum, is no 64-bit integer`);

/** As PyTorch reads one, with C++'s `stoll`: it skips leading space, and stops after the digits. */
export function readCounter(value: Buffer | undefined): bigint | undefined {
  if (!value) return 0n;
  const match = /^[\t-\r ]*([+-]?)0*(\d{1,20})/.exec(value.toString("latin1"));
  if (!match) return undefined;
  const count = BigInt(match[1]! + match[2]!);
  return count === BigInt.asIntN(64, count) ? count : undefined;
}

/** The counter that `value` holds, plus `amount`. As in PyTorch, the sum wraps around. */
export function addToCounter(key: string, value: Buffer | undefined, amount: bigint): bigint {
  const count = readCounter(value);
  if (count === undefined) throw notACounter(key);
  return BigInt.asIntN(64, count + amount);
}

/** PyTorch's FileStore and HashStore take an empty value for no counter yet. Its server does not. */
export const unlessEmpty = (value: Buffer | undefined): Buffer | undefined =>
  value?.length ? value : undefined;

export const isExpected = (value: Buffer | undefined, expected: Buffer): boolean =>
  value ? value.equals(expected) : expected.length === 0;
