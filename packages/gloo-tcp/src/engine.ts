// The JavaScript side of one native engine, which all the groups of a world share.
import type { DistError } from "@rankwise/core";
import type { ConnectContext, Operation, SignalWatch } from "@rankwise/core/backend";
import { EventLoopProgress } from "./event-loop.js";
import { fromNative, toNative } from "./failure.js";
import { Labels } from "./labels.js";
import { ENDED_WITH_OUTCOME, EventKind } from "./native.js";
import type { NativeConfig, NativeEvent, NativeEngine, NativePeer, Outcome } from "./native.js";
import { PendingOperation, applyOutcome } from "./pending.js";
import type { Waiting } from "./pending.js";
import { register, shutDown } from "./process-hooks.js";
import { RECORD, lifecycle, submitRecord } from "./record.js";
import type { Destination, LifecycleOperation } from "./record.js";
import { Survivors } from "./survivors.js";

export interface OpenGroup extends Destination, Waiting {
  readonly id: bigint;
}

export class Engine {
  readonly native: NativeEngine;
  readonly coresOnHost: number;
  readonly kernel: string;
  /** By world rank. */
  readonly peers: readonly NativePeer[];
  readonly survivors = new Survivors();
  /** The addon sets it as each call begins. */
  readonly callClock = new Float64Array(1);
  readonly #signals: SignalWatch;
  readonly #closeTimeoutMs: number;
  readonly #labels: Labels;
  readonly #eventLoop: EventLoopProgress;
  readonly #onFailure = new Map<bigint, (failure: DistError) => void>();
  /** By ticket. */
  readonly #pending: (PendingOperation | undefined)[] = [];
  #pendingCount = 0;

  constructor(native: NativeEngine, config: NativeConfig, context: ConnectContext) {
    const takeEvents = (): void => this.#takeEvents();
    this.native = native;
    this.coresOnHost = config.coresOnHost;
    this.kernel = config.kernel;
    this.peers = config.peers;
    // A frozen rank that holds a close up should be found lost, and not late.
    this.#closeTimeoutMs = Math.max(context.timeoutMs, 2 * config.heartbeatTimeoutMs);
    this.#labels = new Labels(native);
    this.#eventLoop = new EventLoopProgress(native, takeEvents);
    native.start(config, takeEvents, RECORD, this.callClock.buffer);
    this.#signals = register(native, context);
  }

  open(
    id: bigint,
    worldRanks: readonly number[],
    onFailure: (failure: DistError) => void,
  ): OpenGroup {
    this.native.openGroup(id, worldRanks);
    this.#onFailure.set(id, onFailure);
    return {
      id,
      idLow: Number(BigInt.asIntN(32, id)),
      idHigh: Number(BigInt.asIntN(32, id >> 32n)),
      labels: this.#labels,
      submit: this.native.submit,
      block: (ticket) => this.#block(id, ticket),
      cancel: (ticket) => this.native.cancel(ticket),
      awaited: (operation) => this.#eventLoop.awaited(operation),
    };
  }

  isOpen(group: OpenGroup): boolean {
    return this.#onFailure.has(group.id);
  }

  run(group: OpenGroup, operation: Operation, job: number): void {
    if (this.#pendingCount > 0) this.#eventLoop.askForTurn();
    const ticket = submitRecord(group, operation, true, job);
    if (ticket !== undefined) this.#follow(ticket, group, operation)?.waitSync();
  }

  start(
    group: OpenGroup,
    operation: Operation | LifecycleOperation,
    job: number,
  ): PendingOperation | undefined {
    const ticket = submitRecord(group, operation, false, job);
    const pending = ticket === undefined ? undefined : this.#follow(ticket, group, operation);
    if (this.#pendingCount > 0) this.#eventLoop.askForTurn();
    return pending;
  }

  /** The group's failure, if it has one, is left for a call or an event to report. */
  skip(group: OpenGroup, sequence: number, label: string): void {
    const skipped = { ...lifecycle("skipped", Infinity), sequence, label };
    if (submitRecord(group, skipped, true, 0) === ENDED_WITH_OUTCOME) this.native.lastOutcome();
  }

  /** The engine stops with its last group. */
  close(group: OpenGroup): PendingOperation {
    const close = lifecycle("close", this.#closeTimeoutMs);
    const ticket = submitRecord(group, close, false, 0);
    if (ticket !== undefined && ticket !== ENDED_WITH_OUTCOME) {
      const closing = this.#follow(ticket, group, close)!;
      closing.listen({ onSettled: () => this.#forget(group.id) });
      return closing;
    }
    const closed = new PendingOperation(group, ENDED_WITH_OUTCOME, close);
    closed.end(ticket === undefined ? undefined : this.native.lastOutcome());
    // The group's other calls may have ended with it, and their events must not stop with the engine.
    this.#takeEvents();
    this.#forget(group.id);
    return closed;
  }

  #forget(id: bigint): void {
    this.#onFailure.delete(id);
    this.survivors.forget(id);
    if (this.#onFailure.size === 0) shutDown(this.native);
  }

  #follow(
    ticket: number,
    group: OpenGroup,
    operation: Operation | LifecycleOperation,
  ): PendingOperation | undefined {
    if (ticket === ENDED_WITH_OUTCOME) {
      const failure = applyOutcome(operation, this.native.lastOutcome());
      if (failure) throw failure;
      return undefined;
    }
    if (this.#pendingCount++ === 0) this.native.keepAlive(true);
    return (this.#pending[ticket] = new PendingOperation(group, ticket, operation));
  }

  /** The wait comes up now and then, to see signals and to let a worker be terminated. */
  #block(group: bigint, ticket: number): void {
    const interruption = this.#signals.follow(group);
    while (!this.native.wait(ticket)) {
      const failure = interruption();
      if (failure) this.native.fail(group, toNative(failure));
    }
    this.#takeEvents();
  }

  #takeEvents(): void {
    const ended: PendingOperation[] = [];
    for (const event of this.native.takeEvents()) {
      if (typeof event === "number") ended.push(this.#end(event, undefined));
      else if (event.kind === EventKind.ended) ended.push(this.#end(event.ticket, event));
      else this.#handle(event);
    }
    // Only now: a listener may make a call, which could be given one of these tickets.
    for (const operation of ended) operation.notify();
  }

  #end(ticket: number, outcome: Outcome | undefined): PendingOperation {
    const operation = this.#pending[ticket]!;
    this.#pending[ticket] = undefined;
    if (--this.#pendingCount === 0) this.native.keepAlive(false);
    this.#eventLoop.ended(operation);
    operation.end(outcome);
    return operation;
  }

  #handle(event: Exclude<NativeEvent, Outcome & { ticket: number }>): void {
    switch (event.kind) {
      case EventKind.groupFailed:
        return this.#onFailure.get(event.group)?.(fromNative(event.failure));
      case EventKind.recovery:
        return this.survivors.onMessage(event.group, event.rank, event.bytes);
      case EventKind.leftGroup:
        return this.survivors.onLeft(event.group, event.rank);
      case EventKind.dead:
      case EventKind.silent:
        return this.survivors.onGone(event.rank, event.kind === EventKind.dead);
    }
  }
}
