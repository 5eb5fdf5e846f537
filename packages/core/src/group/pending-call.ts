// A call that its backend has yet to finish. There may be millions, so each holds little.
import type { Pending, SettleListener } from "../backend/backend.js";
import { hasOutcome, type Method, type Operation } from "../backend/operation.js";
import type { MethodRow } from "../calls/request.js";
import { callEnds } from "../recorder/call-record.js";
import { unwatchSignal, watchSignal, type Abortable } from "./abort-signals.js";
import type { CallSite } from "./call-error.js";
import type { Outcomes, RecordedCall } from "./outcomes.js";
import { Work, type Waiter } from "./work.js";

export class PendingCall implements RecordedCall, Waiter, SettleListener, Abortable {
  readonly work = new Work<unknown>(this);
  readonly index: number;
  readonly sequence: number;
  readonly label: string;
  readonly #row: MethodRow;
  readonly #outcomes: Outcomes;
  readonly #site: CallSite;
  readonly #signal: AbortSignal | undefined;
  /** Cleared when the call settles, so that a Promise that the program keeps holds no tensors. */
  #pending: Pending | undefined;
  #operation: Operation | undefined;
  readonly #value: unknown;

  constructor(
    outcomes: Outcomes,
    row: MethodRow,
    pending: Pending,
    index: number,
    operation: Operation,
    signal: AbortSignal | undefined,
    site: CallSite,
  ) {
    this.index = index;
    ({ sequence: this.sequence, label: this.label } = operation);
    this.#row = row;
    this.#outcomes = outcomes;
    this.#site = site;
    this.#signal = signal;
    this.#pending = pending;
    if (hasOutcome(operation)) this.#operation = operation;
    else this.#value = row.result?.(operation);

    outcomes.group.pendingCalls++;
    if (row.mayGiveUp) outcomes.group.optionalCalls++;
    if (signal) watchSignal(signal, this);
    // With a subscriber to call ends, use the Promise: it carries the caller's async context.
    if (pending.listen && !callEnds.hasSubscribers) pending.listen(this);
    else pending.done.then(this.onSettled.bind(this), this.onSettled.bind(this));
  }

  get method(): Method {
    return this.#row.name;
  }

  onAwaited(): void {
    this.#pending?.awaited?.();
  }

  onAbort(reason: unknown): void {
    if (this.#row.mayGiveUp) this.#pending?.cancel?.();
    else this.#outcomes.group.giveUp(reason);
  }

  block(): void {
    try {
      this.#pending?.waitSync();
    } catch {
      // `onSettled` calls `waitSync` again, and reports the error.
    }
    this.onSettled();
  }

  onSettled(): void {
    const pending = this.#pending;
    const operation = this.#operation;
    if (!pending) return;
    this.#pending = this.#operation = undefined;
    const outcomes = this.#outcomes;
    if (this.#row.mayGiveUp) outcomes.group.optionalCalls--;
    if (--outcomes.group.pendingCalls === 0) outcomes.group.onDrained?.();
    if (this.#signal) unwatchSignal(this.#signal, this);
    try {
      pending.waitSync();
      void this.work.succeed(operation ? this.#row.result?.(operation) : this.#value);
      outcomes.recorder.complete(this.index, operation);
    } catch (thrown) {
      void outcomes.reject(this.work, this, thrown, this.#site);
    }
  }
}
