// The JavaScript side of one native engine, which all the groups of a world share.
import type { DistError } from "@rankwise/core";
import type { Meeting, Operation, SignalWatch } from "@rankwise/core/backend";
import { EventLoopProgress } from "./event-loop.js";
import { fromNative, toNative } from "./failure.js";
import { Labels } from "./labels.js";
import { ENDED_WITH_OUTCOME, EventKind } from "./native.js";
import type { NativeConfig, NativeEvent, NativeSession, Outcome } from "./native.js";
import { PendingOperation, applyOutcome } from "./pending.js";
import type { Waiting } from "./pending.js";
import { enlist, retire } from "./process-hooks.js";
import { RECORD, submitRecord } from "./record.js";
import type { Destination, LifecycleOperation } from "./record.js";
import { Survivors } from "./survivors.js";

export interface OpenGroup extends Destination, Waiting {
  readonly id: bigint;
}

const CLOSE: LifecycleOperation = {
  kind: "lifecycle",
  method: "close",
  sequence: 0,
  label: "",
  timeoutMs: Infinity,
};

export class Engine {
  readonly session: NativeSession;
  readonly coresOnHost: number;
  readonly survivors = new Survivors();
  /** The addon sets it as each call begins. */
  readonly callClock = new Float64Array(1);
  readonly #signals: SignalWatch;
  readonly #labels: Labels;
  readonly #eventLoop: EventLoopProgress;
  readonly #onFailure = new Map<bigint, (failure: DistError) => void>();
  /** By ticket. */
  readonly #pending: (PendingOperation | undefined)[] = [];
  #pendingCount = 0;

  constructor(session: NativeSession, config: NativeConfig, meeting: Meeting) {
    const takeEvents = (): void => this.#takeEvents();
    this.session = session;
    this.coresOnHost = config.coresOnHost;
    this.#labels = new Labels(session);
    this.#eventLoop = new EventLoopProgress(session, takeEvents);
    session.launch(config, takeEvents, RECORD, this.callClock.buffer);
    this.#signals = enlist(session, meeting);
  }

  open(
    id: bigint,
    worldRanks: readonly number[],
    onFailure: (failure: DistError) => void,
  ): OpenGroup {
    this.session.openGroup(id, worldRanks);
    this.#onFailure.set(id, onFailure);
    return {
      id,
      idLow: Number(BigInt.asIntN(32, id)),
      idHigh: Number(BigInt.asIntN(32, id >> 32n)),
      labels: this.#labels,
      submit: this.session.submit,
      block: (ticket) => this.#block(id, ticket),
      awaited: (operation) => this.#eventLoop.awaited(operation),
    };
  }

  isOpen(group: OpenGroup): boolean {
    return this.#onFailure.has(group.id);
  }

  run(group: OpenGroup, operation: Operation): void {
    if (this.#pendingCount > 0) this.#eventLoop.askForTurn();
    const ticket = submitRecord(group, operation, true);
    if (ticket !== undefined) this.#follow(ticket, group, operation)?.waitSync();
  }

  start(group: OpenGroup, operation: Operation | LifecycleOperation): PendingOperation | undefined {
    const ticket = submitRecord(group, operation, false);
    const pending = ticket === undefined ? undefined : this.#follow(ticket, group, operation);
    if (this.#pendingCount > 0) this.#eventLoop.askForTurn();
    return pending;
  }

  /** The engine stops with its last group. */
  close(group: OpenGroup): PendingOperation {
    const ticket = submitRecord(group, CLOSE, false) ?? ENDED_WITH_OUTCOME;
    if (ticket !== ENDED_WITH_OUTCOME) {
      const closing = this.#follow(ticket, group, CLOSE)!;
      closing.listen({ onSettled: () => this.#forget(group.id) });
      return closing;
    }
    const closed = new PendingOperation(group, ticket, CLOSE);
    closed.end(this.session.lastOutcome());
    // The group's other calls may have ended with it, and their events must not stop with the engine.
    this.#takeEvents();
    this.#forget(group.id);
    return closed;
  }

  #forget(id: bigint): void {
    this.#onFailure.delete(id);
    this.survivors.forget(id);
    if (this.#onFailure.size === 0) retire(this.session);
  }

  #follow(
    ticket: number,
    group: OpenGroup,
    operation: Operation | LifecycleOperation,
  ): PendingOperation | undefined {
    if (ticket === ENDED_WITH_OUTCOME) {
      const failure = applyOutcome(operation, this.session.lastOutcome());
      if (failure) throw failure;
      return undefined;
    }
    if (this.#pendingCount++ === 0) this.session.keepAlive(true);
    return (this.#pending[ticket] = new PendingOperation(group, ticket, operation));
  }

  /** The wait comes up now and then, to see signals and to let a worker be terminated. */
  #block(group: bigint, ticket: number): void {
    const interruption = this.#signals.follow(group);
    while (!this.session.wait(ticket)) {
      const failure = interruption();
      if (failure) this.session.fail(group, toNative(failure));
    }
    this.#takeEvents();
  }

  #takeEvents(): void {
    const ended: PendingOperation[] = [];
    for (const event of this.session.takeEvents()) {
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
    if (--this.#pendingCount === 0) this.session.keepAlive(false);
    this.#eventLoop.ended(operation);
    operation.end(outcome);
    return operation;
  }

  #handle(event: Exclude<NativeEvent, Outcome & { ticket: number }>): void {
    switch (event.kind) {
      case EventKind.groupFailed:
        return this.#onFailure.get(event.group)?.(fromNative(event.failure));
      case EventKind.parley:
        return this.survivors.onMessage(event.group, event.rank, event.bytes);
      case EventKind.leftGroup:
        return this.survivors.onLeft(event.group, event.rank);
      case EventKind.dead:
      case EventKind.silent:
        return this.survivors.onGone(event.rank, event.kind === EventKind.dead);
    }
  }
}
