// The JavaScript side of one native engine, which all the groups of a world share.
import type { DistError } from "@rankwise/core";
import type { Meeting, Operation, SignalWatch } from "@rankwise/core/backend";
import { BackgroundCall, applyOutcome } from "./background.js";
import { Encoder } from "./encode.js";
import type { Ceremony, GroupKey } from "./encode.js";
import { fromNative, toNative } from "./failure.js";
import { ENDED_WITH_OUTCOME, EventKind } from "./native.js";
import type { NativeConfig, NativeEvent, NativeSession } from "./native.js";
import { enlist, retire } from "./process-hooks.js";
import { Survivors } from "./survivors.js";

/** A blocked call comes up this often, to see signals and to let a worker be terminated. */
const WAIT_SLICE_MS = 50;

export interface GroupHandle extends GroupKey {
  readonly id: bigint;
}

export class Engine {
  readonly session: NativeSession;
  readonly survivors = new Survivors();
  readonly #signals: SignalWatch;
  readonly #encoder: Encoder;
  readonly #background = new Map<number, BackgroundCall>();
  readonly #onFailure = new Map<bigint, (failure: DistError) => void>();
  /** By ticket, the groups that are being closed. */
  readonly #closing = new Map<number, bigint>();
  #willStepBack = false;

  constructor(session: NativeSession, config: NativeConfig, meeting: Meeting) {
    this.session = session;
    this.#encoder = new Encoder(session);
    session.launch(config, () => this.#takeEvents());
    this.#signals = enlist(session, meeting);
  }

  open(
    id: bigint,
    worldRanks: readonly number[],
    onFailure: (failure: DistError) => void,
  ): GroupHandle {
    this.session.openGroup(id, worldRanks);
    this.#onFailure.set(id, onFailure);
    return { id, low: Number(id & 0xffffffffn), high: Number(id >> 32n) };
  }

  isOpen(group: GroupHandle): boolean {
    return this.#onFailure.has(group.id);
  }

  run(group: GroupHandle, operation: Operation): void {
    if (this.#background.size > 0) this.#stepBackLater();
    const ticket = this.#encoder.submit(this.session.run, group, operation);
    if (ticket !== undefined) this.#follow(ticket, group, operation, false)?.waitSync();
  }

  start(group: GroupHandle, operation: Operation | Ceremony): BackgroundCall | undefined {
    if (this.#background.size > 0) this.#stepBackLater();
    const ticket = this.#encoder.submit(this.session.start, group, operation);
    return ticket === undefined ? undefined : this.#follow(ticket, group, operation, true);
  }

  /** The engine stops with its last group. */
  close(group: GroupHandle): BackgroundCall {
    const ceremony: Ceremony = {
      kind: "ceremony",
      method: "close",
      sequence: 0,
      label: "",
      timeoutMs: Infinity,
    };
    const ticket = this.#encoder.submit(this.session.start, group, ceremony);
    if (ticket !== undefined && ticket !== ENDED_WITH_OUTCOME) {
      this.#closing.set(ticket, group.id);
      return this.#follow(ticket, group, ceremony, true)!;
    }
    const call = new BackgroundCall(ceremony, () => {});
    call.settle(this.session.lastOutcome());
    // The group's other calls may have ended with it, and their events must not stop with the engine.
    this.#takeEvents();
    this.#forget(group.id);
    return call;
  }

  /**
   * While this thread keeps calling, it moves the pending calls too, and the engine's thread naps.
   * A turn of the event loop may mean that the program now waits for one of them.
   */
  #stepBackLater(): void {
    if (this.#willStepBack) return;
    this.#willStepBack = true;
    setImmediate(() => {
      this.#willStepBack = false;
      this.session.stepBack();
    });
  }

  #forget(id: bigint): void {
    this.#onFailure.delete(id);
    this.survivors.forget(id);
    if (this.#onFailure.size === 0) retire(this.session);
  }

  #follow(
    ticket: number,
    group: GroupHandle,
    operation: Operation | Ceremony,
    lendAHand: boolean,
  ): BackgroundCall | undefined {
    if (ticket === ENDED_WITH_OUTCOME) {
      const failure = applyOutcome(operation, this.session.lastOutcome());
      if (failure) throw failure;
      return undefined;
    }
    const call = new BackgroundCall(operation, () => this.#block(ticket, group, lendAHand));
    if (this.#background.size === 0) this.session.keepAlive(true);
    this.#background.set(ticket, call);
    return call;
  }

  #block(ticket: number, group: GroupHandle, lendAHand: boolean): void {
    const interruption = this.#signals.follow(group.id);
    while (!this.session.wait(ticket, WAIT_SLICE_MS, lendAHand)) {
      lendAHand = false;
      const failure = interruption();
      if (failure) this.session.fail(group.id, toNative(failure));
    }
    this.#takeEvents();
  }

  #takeEvents(): void {
    for (const event of this.session.takeEvents()) this.#handle(event);
  }

  #handle(event: NativeEvent): void {
    switch (event.kind) {
      case EventKind.ended: {
        this.#background.get(event.ticket)!.settle(event);
        this.#background.delete(event.ticket);
        if (this.#background.size === 0) this.session.keepAlive(false);
        const closed = this.#closing.get(event.ticket);
        if (this.#closing.delete(event.ticket)) this.#forget(closed!);
        return;
      }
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
