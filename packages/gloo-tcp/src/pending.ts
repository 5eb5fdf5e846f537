// An operation that the engine has yet to finish. There may be millions, so it keeps little.
import type { DistError } from "@rankwise/core";
import { ANY_RANK } from "@rankwise/core/backend";
import type { Operation, Pending, SettleListener, Transfer } from "@rankwise/core/backend";
import { fromNative } from "./failure.js";
import type { Outcome } from "./native.js";
import type { LifecycleOperation } from "./record.js";

const isReceive = ({ direction }: Transfer): boolean => direction === "recv";

/** Puts the senders or objects that were received into the operation, or gives its failure. */
export function applyOutcome(
  operation: Operation | LifecycleOperation | undefined,
  { failure, received = [] }: Outcome,
): DistError | undefined {
  if (failure) return fromNative(failure);
  if (operation?.kind === "objects") {
    operation.receives.forEach((receive, index) => (receive.bytes = received[index] as Uint8Array));
  } else if (operation?.kind === "pointToPoint") {
    const receives = operation.transfers.filter(isReceive);
    receives.forEach((receive, index) => (receive.peer = received[index] as number));
  }
  return undefined;
}

/** Whether the outcome is written into it, or it holds device memory that the addon does not. */
const mustBeKept = (operation: Operation | LifecycleOperation): boolean =>
  operation.kind === "objects" ||
  operation.device !== "cpu" ||
  (operation.kind === "pointToPoint" && operation.transfers.some(({ peer }) => peer === ANY_RANK));

/** How a group waits for its operations. */
export interface Waiting {
  /** Returns once the operation has ended. */
  block(ticket: number): void;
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
