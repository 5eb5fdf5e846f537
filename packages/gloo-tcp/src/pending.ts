// An operation that the engine has yet to finish. There may be millions, so it keeps little.
import type { DistError } from "@rankwise/core";
import { ANY_RANK, hasOutcome } from "@rankwise/core/backend";
import type { Operation, Pending, SettleListener, Transfer } from "@rankwise/core/backend";
import { fromNative } from "./failure.js";
import type { Outcome } from "./native.js";
import { DTYPES } from "./ops.generated.js";
import type { LifecycleOperation } from "./record.js";

const isReceive = ({ direction }: Transfer): boolean => direction === "recv";

/** Puts what was received into the operation, or gives its failure. */
export function applyOutcome(
  operation: Operation | LifecycleOperation | undefined,
  { failure, received = [] }: Outcome,
): DistError | undefined {
  if (failure) return fromNative(failure);
  if (!operation || operation.kind === "lifecycle" || received[0] === ANY_RANK) return undefined;
  const numbers = received as readonly number[];
  if (operation.kind !== "pointToPoint") {
    operation.receives?.forEach((receive, index) => {
      receive.peer = numbers[3 * index]!;
      receive.bytes = received[3 * index + 2] as Uint8Array;
    });
    if (operation.kind === "objects") operation.tag = numbers[1]!;
  } else if (operation.method === "probe") {
    const [from, tag, dtype, length] = numbers;
    operation.found = { from: from!, tag: tag!, dtype: DTYPES[dtype!]!, length: length! };
  } else {
    const receives = operation.transfers.filter(isReceive);
    receives.forEach((receive, index) => (receive.peer = numbers[index]!));
  }
  return undefined;
}

/** Whether the outcome is written into it, or it holds device memory that the addon does not. */
const mustBeKept = (operation: Operation | LifecycleOperation): boolean =>
  operation.device !== "cpu" || (operation.kind !== "lifecycle" && hasOutcome(operation));

/** How a group waits for its operations. */
export interface Waiting {
  /** Returns once the operation has ended. */
  block(ticket: number): void;
  cancel(ticket: number): void;
  awaited(operation: PendingOperation): void;
}

interface Promised {
  readonly done: Promise<void>;
  settle(): void;
}

export class PendingOperation implements Pending {
  readonly #waiting: Waiting;
  /** Gone once the operation has ended, since the ticket is then used again. */
  #ticket: number | undefined;
  #operation: Operation | LifecycleOperation | undefined;
  #failure: DistError | undefined;
  #listener: SettleListener | undefined;
  /** Made only if it is asked for. */
  #promised: Promised | undefined;

  constructor(waiting: Waiting, ticket: number, operation: Operation | LifecycleOperation) {
    this.#waiting = waiting;
    this.#ticket = ticket;
    this.#operation = mustBeKept(operation) ? operation : undefined;
  }

  get done(): Promise<void> {
    if (this.#promised) return this.#promised.done;
    let settle!: () => void;
    const done = new Promise<void>((resolve, reject) => {
      settle = () => (this.#failure ? reject(this.#failure) : resolve());
    });
    // Whoever uses `waitSync` instead never looks at it.
    done.catch(() => {});
    this.#promised = { done, settle };
    if (this.#ticket === undefined) settle();
    return done;
  }

  listen(listener: SettleListener): void {
    this.#listener = listener;
  }

  awaited(): void {
    if (this.#ticket !== undefined) this.#waiting.awaited(this);
  }

  cancel(): void {
    if (this.#ticket !== undefined) this.#waiting.cancel(this.#ticket);
  }

  waitSync(): void {
    if (this.#ticket !== undefined) this.#waiting.block(this.#ticket);
    if (this.#failure) throw this.#failure;
  }

  /** There is no `outcome` if it has simply succeeded. */
  end(outcome: Outcome | undefined): void {
    this.#failure = outcome && applyOutcome(this.#operation, outcome);
    this.#ticket = this.#operation = undefined;
  }

  /** After `end`. It may run the program's own code. */
  notify(): void {
    this.#listener?.onSettled();
    this.#promised?.settle();
  }
}
