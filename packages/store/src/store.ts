// The interface that every store implements, and the base class of this package's.
import { DriverStore } from "./driver-store.js";
import type { Driver } from "./driver.js";
import type { StoreBytes } from "./globals.js";

/** Text is stored as UTF-8. */
export type StoreValue = string | Uint8Array;

export interface StoreOptions {
  /** How long a call may take unless it says otherwise: 300 000 by default. `Infinity` is allowed. */
  timeoutMs?: number | undefined;
}

export interface WaitOptions {
  /** How long to wait, in place of the store's own `timeoutMs`. With 0 the call looks once. */
  timeoutMs?: number | undefined;
  signal?: AbortSignal | undefined;
}

/**
 * A key-value store that processes meet through. Calls on one store take effect in the order they
 * were made, and a call that is waiting holds up no other. Every failure is a `StoreError`.
 */
export interface Store extends AsyncDisposable {
  /** The timeout of calls that give none. */
  readonly timeoutMs: number;

  /** Stores a value, in place of any that the key has. */
  set(key: string, value: StoreValue): Promise<void>;
  /** Waits for the key, and gives its value. */
  get(key: string, options?: WaitOptions): Promise<StoreBytes>;
  /** Adds to a counter, which starts at 0 and is kept as decimal text, and gives the total. */
  add(key: string, amount: number): Promise<number>;
  /**
   * Stores `desired` if the key holds `expected`, or is missing and `expected` is empty, and gives
   * the key's value afterwards. As in PyTorch, a key that stays missing gives **`expected`**.
   */
  compareSet(key: string, expected: StoreValue, desired: StoreValue): Promise<StoreBytes>;
  /** Adds bytes to the end of a value. A missing key counts as empty. */
  append(key: string, value: StoreValue): Promise<void>;
  /** Waits until every key is present. A queue that is not empty counts as present. */
  wait(keys: readonly string[], options?: WaitOptions): Promise<void>;
  /** Whether every key is present now. */
  check(keys: readonly string[]): Promise<boolean>;
  /** Removes a key, and tells whether it was there. */
  deleteKey(key: string): Promise<boolean>;
  /** Counts the keys, but not the queues. PyTorch's formats count their own bookkeeping keys too. */
  numKeys(): Promise<number>;
  /** The keys, in no particular order. */
  listKeys(): Promise<string[]>;
  /** Waits for all the keys, and gives their values. */
  multiGet(keys: readonly string[], options?: WaitOptions): Promise<StoreBytes[]>;
  /** Stores several values in one request. */
  multiSet(entries: Iterable<readonly [key: string, value: StoreValue]>): Promise<void>;
  /** Adds an item to the end of the key's queue. */
  queuePush(key: string, value: StoreValue): Promise<void>;
  /** Waits for the queue's oldest item, and removes it. */
  queuePop(key: string, options?: WaitOptions): Promise<StoreBytes>;
  /** Counts the items in the key's queue. */
  queueLen(key: string): Promise<number>;
  /** Waits until `worldSize` callers have arrived at `key`. A key serves one barrier only. */
  barrier(key: string, worldSize: number, options?: WaitOptions): Promise<void>;
  /** Rejects the calls that are waiting, finishes the others, and frees what the store holds. */
  close(): Promise<void>;
}

/** The base class of this package's stores. A store of your own implements the interface. */
export const Store: {
  new (...args: never): Store;
  /** @internal */
  new (driver: Driver, options: StoreOptions): Store;
} = DriverStore;
