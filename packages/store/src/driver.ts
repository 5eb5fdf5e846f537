// What a kind of store has to provide: the operations themselves, on arguments already checked.

export type Entry = readonly [key: string, value: Buffer];

/**
 * A driver keeps no time. An operation makes one attempt whatever the state of its `signal`, and
 * rejects if that aborts while there is nothing to do but wait. Other errors are StoreErrors.
 */
export interface Driver {
  /** How messages refer to the store, such as "the TcpStore at 127.0.0.1:29500". */
  readonly name: string;
  readonly maxValueBytes: number;

  multiSet(entries: readonly Entry[], signal: AbortSignal): Promise<void>;
  add(key: string, amount: bigint, signal: AbortSignal): Promise<bigint>;
  compareSet(key: string, expected: Buffer, desired: Buffer, signal: AbortSignal): Promise<Buffer>;
  append(key: string, value: Buffer, signal: AbortSignal): Promise<void>;
  check(keys: readonly string[], signal: AbortSignal): Promise<boolean>;
  deleteKey(key: string, signal: AbortSignal): Promise<boolean>;
  numKeys(signal: AbortSignal): Promise<number>;
  listKeys(signal: AbortSignal): Promise<string[]>;
  queuePush(key: string, value: Buffer, signal: AbortSignal): Promise<void>;
  queueLen(key: string, signal: AbortSignal): Promise<number>;

  wait(keys: readonly string[], signal: AbortSignal): Promise<void>;
  multiGet(keys: readonly string[], signal: AbortSignal): Promise<Buffer[]>;
  queuePop(key: string, signal: AbortSignal): Promise<Buffer>;
  barrier(key: string, worldSize: number, signal: AbortSignal): Promise<void>;

  /** Called once, when every call has settled or been given up on. */
  close(): Promise<void>;
}
