// The Promise of a call that did not succeed at once: it can be blocked on, and knows if it was seen.
import { invalidArgument } from "../errors.js";

type Outcome<T> = { value: T } | { error: unknown; onSeen: () => void };

/** Lets a `Work` block on its call until that settles. */
export interface Waiter {
  /** Returns only after the work has been settled. */
  block(): void;
  onAwaited?(): void;
  onAbort?(reason: unknown): void;
}

/** A subclass, because only an overridden `then` can tell that a program awaits a Promise. */
export class Work<T> extends Promise<T> {
  static override get [Symbol.species](): PromiseConstructor {
    return Promise;
  }

  /** Also rejects, given a rejected Promise: keeping `reject` too would enlarge each pending call. */
  readonly #resolve: (value: T | Promise<T>) => void;
  #waiter: Waiter | undefined;
  #outcome: Outcome<T> | undefined;
  #observed = false;

  constructor(waiter?: Waiter) {
    let settle!: (value: T | Promise<T>) => void;
    super((resolve) => (settle = resolve));
    this.#resolve = settle;
    this.#waiter = waiter;
  }

  get isSettled(): boolean {
    return this.#outcome !== undefined;
  }

  /** Does to a pending call what its signal would. */
  abort(): void {
    this.#waiter?.onAbort?.(undefined);
  }

  succeed(value: T): this {
    this.#outcome = { value };
    this.#waiter = undefined;
    this.#resolve(value);
    return this;
  }

  /** `onSeen` runs if the program ever looks at the outcome. */
  fail(error: unknown, onSeen: () => void): this {
    this.#outcome = { error, onSeen };
    this.#waiter = undefined;
    // Marked as handled: the library never ends the process.
    void super.then(undefined, () => {});
    this.#resolve(Promise.reject(error));
    if (this.#observed) onSeen();
    return this;
  }

  waitSync(): T {
    this.#observe();
    this.#waiter?.block();
    const outcome = this.#outcome!;
    if ("error" in outcome) throw outcome.error;
    return outcome.value;
  }

  // oxlint-disable-next-line unicorn/no-thenable -- it is a Promise
  override then<A = T, B = never>(
    onFulfilled?: ((value: T) => A | PromiseLike<A>) | null,
    onRejected?: ((reason: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    this.#observe();
    this.#waiter?.onAwaited?.();
    return super.then(onFulfilled, onRejected);
  }

  #observe(): void {
    this.#observed = true;
    if (this.#outcome && "error" in this.#outcome) this.#outcome.onSeen();
  }
}

// `await` is quickest on a plain Promise. So calls that succeed at once, and give nothing, null or a
// rank, share ones that are already resolved.
const DONE: Promise<unknown> = Promise.resolve();
const MOST_SHARED = 4096;
const byValue = new Map<unknown, Promise<unknown>>();
const sharedValues = new Map<Promise<unknown>, unknown>([[DONE, undefined]]);

const isRank = (value: unknown): boolean =>
  typeof value === "number" && Object.is(value, value & (MOST_SHARED - 1));

function share(value: unknown): Promise<unknown> {
  const promise = Promise.resolve(value);
  byValue.set(value, promise);
  sharedValues.set(promise, value);
  return promise;
}

/** The Promise of a call that has succeeded at once. */
export function succeeded<T>(value: T): Promise<T> {
  if (value === undefined) return DONE as Promise<T>;
  if (value === null || isRank(value)) return (byValue.get(value) ?? share(value)) as Promise<T>;
  return new Work<T>().succeed(value);
}

/** Whether a call that gives nothing has succeeded already. */
export const hasSucceededAtOnce = (promise: Promise<void>): boolean => promise === DONE;

export function waitSync<T>(promise: Promise<T>): T {
  if (sharedValues.has(promise)) return sharedValues.get(promise) as T;
  if (promise instanceof Work) return promise.waitSync() as T;
  throw invalidArgument(
    "waitSync takes the very Promise that a group's call returned, not one made from it by then() or an async function",
  );
}
