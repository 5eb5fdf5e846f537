// What a kind of store has to provide: the operations themselves, on arguments already checked.

export type Entry = readonly [key: string, value: Buffer];

/**
 * A driver keeps no time. An operation that takes a `signal` looks once whatever its state, and
 * rejects if it aborts while there is nothing to do but wait. Other errors are StoreErrors.
 */
export interface Driver {
  /** How messages refer to the store, such as "the TcpStore at 127.0.0.1:29500". */
  readonly name: string;
  readonly maxValueBytes: number;

  multiSet(entries: readonly Entry[]): Promise<void>;
  add(key: string, amount: bigint): Promise<bigint>;
  compareSet(key: string, expected: Buffer, desired: Buffer): Promise<Buffer>;
  append(key: string, value: Buffer): Promise<void>;
  check(keys: readonly string[]): Promise<boolean>;
  deleteKey(key: string): Promise<boolean>;
  numKeys(): Promise<number>;
  listKeys(): Promise<string[]>;
  queuePush(key: string, value: Buffer): Promise<void>;
  queueLen(key: string): Promise<number>;

  wait(keys: readonly string[], signal: AbortSignal): Promise<void>;
  multiGet(keys: readonly string[], signal: AbortSignal): Promise<Buffer[]>;
  queuePop(key: string, signal: AbortSignal): Promise<Buffer>;
  barrier(key: string, worldSize: number, signal: AbortSignal): Promise<void>;

  /** Called once, when every call has settled or been given up on. */
  close(): Promise<void>;
}
