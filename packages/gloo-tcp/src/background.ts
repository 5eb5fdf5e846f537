// An operation that the engine's own thread is finishing.
import { markAsUntransferable } from "node:worker_threads";
import type { DistError, TypedArray } from "@rankwise/core";
import { viewsOf } from "@rankwise/core/backend";
import type { Operation, Pending } from "@rankwise/core/backend";
import type { Ceremony } from "./encode.js";
import { fromNative } from "./failure.js";
import type { Outcome } from "./native.js";

/** Puts the senders or objects that were received into the operation, or gives its failure. */
export function applyOutcome(
  operation: Operation | Ceremony,
  outcome: Outcome,
): DistError | undefined {
  if (outcome.failure) return fromNative(outcome.failure);
  if (operation.kind === "objects") {
    operation.receives.forEach(
      (receive, index) => (receive.bytes = outcome.received[index] as Uint8Array),
    );
  } else if (operation.kind === "pointToPoint") {
    const receives = operation.transfers.filter(({ direction }) => direction === "recv");
    receives.forEach((receive, index) => (receive.peer = outcome.received[index] as number));
  }
  return undefined;
}

/** Holding an array keeps its memory alive only for as long as nobody can transfer it away. */
export function pinBuffers(operation: Operation): void {
  for (const { data } of viewsOf(operation)) markAsUntransferable((data as TypedArray).buffer);
}

/** Not a closure, which would keep a call's tensors until microtasks next run. */
const ignore = (): void => {};

export class BackgroundCall implements Pending {
  readonly done: Promise<void>;
  settled = false;
  /** Also keeps the tensors alive while the engine uses them. */
  readonly #operation: Operation | Ceremony;
  readonly #block: () => void;
  #failure: DistError | undefined;
  #resolve!: () => void;
  #reject!: (failure: DistError) => void;

  constructor(operation: Operation | Ceremony, block: () => void) {
    this.#operation = operation;
    this.#block = block;
    this.done = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    // Whoever uses `waitSync` instead never looks at it.
    this.done.catch(ignore);
  }

  settle(outcome: Outcome): void {
    this.settled = true;
    this.#failure = applyOutcome(this.#operation, outcome);
    if (this.#failure) this.#reject(this.#failure);
    else this.#resolve();
  }

  waitSync(): void {
    if (!this.settled) this.#block();
    if (this.#failure) throw this.#failure;
  }
}
