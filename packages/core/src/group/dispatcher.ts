// The path that every call takes: number it, check it, hand it to a backend, report how it ended.
import type { Pending } from "../backend/backend.js";
import type { Method, Operation } from "../backend/operation.js";
import { checkOptions } from "../calls/options.js";
import type { AnyOptions } from "../calls/options.js";
import type { Request } from "../calls/request.js";
import { DistError, invalidArgument, isRefusal } from "../errors.js";
import type { Entry } from "../recorder/entry.js";
import { Recorder } from "../recorder/recorder.js";
import { callError, captureSite } from "./call-error.js";
import type { CallName, CallSite } from "./call-error.js";
import { laneFor } from "./lanes.js";
import type { Lane } from "./lanes.js";
import type { Membership } from "./membership.js";
import { DONE, Work } from "./work.js";

type Describe<M extends Method, O extends Operation> = (request: Request<M>) => O;

const NO_OPTIONS: AnyOptions = {};

/** Gives a way to let go of `listener`, which a loop of `waitSync` would keep, with its tensors. */
function whenSettled(promise: Promise<void>, listener: (() => void) | undefined): () => void {
  const notify = (): void => listener?.();
  promise.then(notify, notify);
  return () => (listener = undefined);
}

function isCollective(method: Method): boolean {
  switch (method) {
    case "send":
    case "recv":
    case "batchSendRecv":
    case "sendObject":
    case "recvObject":
      return false;
    default:
      return true;
  }
}

/* oxlint-disable typescript/unbound-method -- methods are only named, as the ends of stack traces */
export class Dispatcher {
  readonly recorder: Recorder;
  readonly #membership: Membership;
  #sequence = 0;
  #firstFailed = Infinity;

  constructor(membership: Membership) {
    const { id, rank, ranks, world } = membership;
    this.recorder = new Recorder(Object.freeze({ id: id.toString(16), rank, ranks }), world.trace);
    this.#membership = membership;
  }

  /** The number of the latest collective. */
  get sequence(): number {
    return this.#sequence;
  }

  /** The number up to which no collective has failed, provided that none is pending. */
  get completed(): number {
    return Math.min(this.#sequence, this.#firstFailed - 1);
  }

  run<M extends Method, O extends Operation>(
    method: M,
    options: AnyOptions | undefined,
    describe: Describe<M, O>,
  ): O {
    const sequence = isCollective(method) ? ++this.#sequence : 0;
    let entry: Entry | undefined;
    try {
      const operation = describe(this.#request(method, sequence, options, true));
      entry = this.recorder.begin(method, sequence, true, operation);
      const lane = laneFor(this.#membership.lanes, operation);
      if (this.#membership.lanes.length > 1) this.#skipOn(lane, operation);
      lane.communicator.run(operation);
      this.recorder.completeAtOnce(entry, operation);
      return operation;
    } catch (thrown) {
      entry ??= this.recorder.begin(method, sequence, true, undefined);
      return this.#reject<O>(new Work(), entry, thrown, captureSite(this.run)).waitSync();
    }
  }

  start<M extends Method, O extends Operation, T = void>(
    method: M,
    options: AnyOptions | undefined,
    describe: Describe<M, O>,
    result?: (operation: O) => T,
  ): Promise<T> {
    const membership = this.#membership;
    const sequence = isCollective(method) ? ++this.#sequence : 0;
    let entry: Entry | undefined;
    try {
      const operation = describe(this.#request(method, sequence, options, false));
      entry = this.recorder.begin(method, sequence, false, operation);
      const signal = options?.signal;
      if (signal?.aborted) throw membership.abortion(signal.reason);
      const lane = laneFor(membership.lanes, operation);
      if (membership.lanes.length > 1) this.#skipOn(lane, operation);
      const pending = lane.communicator.start(operation);
      if (pending) {
        return this.#follow(pending, entry, operation, result, signal, captureSite(this.start));
      }
      const value = result?.(operation) as T;
      this.recorder.completeAtOnce(entry, operation);
      return this.#resolve(value);
    } catch (thrown) {
      entry ??= this.recorder.begin(method, sequence, false, undefined);
      return this.#reject(new Work(), entry, thrown, captureSite(this.start));
    }
  }

  /** Runs a step that is no single operation, such as making a group, with a call's manners. */
  compose<T>(method: string, step: () => Promise<T>): Promise<T> {
    const site = captureSite(this.compose);
    const work = new Work<T>(() => {
      throw invalidArgument(`waitSync cannot wait for ${method}(), which needs the event loop`);
    });
    step().then(
      (value) => work.succeed(value),
      (thrown: unknown) => {
        const cause = thrown instanceof DistError ? thrown : this.#membership.fail(thrown);
        // The error of a call made within the step is reported under the step's name.
        void this.#report(
          work,
          { method },
          cause.cause instanceof DistError ? cause.cause : cause,
          site,
        );
      },
    );
    return work;
  }

  #request<M extends Method>(
    method: M,
    sequence: number,
    options: AnyOptions | undefined,
    blocking: boolean,
  ): Request<M> {
    const { obstacle, rank, ranks, timeoutMs } = this.#membership;
    if (obstacle) throw obstacle;
    if (options === undefined) options = NO_OPTIONS;
    else checkOptions(options, blocking);
    return {
      method,
      sequence,
      label: options.label ?? "",
      timeoutMs: options.timeoutMs ?? timeoutMs,
      rank,
      size: ranks.length,
      blocking,
      options,
    };
  }

  #skipOn(chosen: Lane, { sequence, method, device }: Operation): void {
    if (sequence === 0) return;
    for (const lane of this.#membership.lanes) {
      if (lane !== chosen) lane.communicator.skip(sequence, `${method} on ${device}`);
    }
  }

  #resolve<T>(value: T): Promise<T> {
    if (!this.#membership.world.eventLoop.isTurnDue()) {
      return value === undefined ? (DONE as Promise<T>) : new Work<T>().succeed(value);
    }
    const work: Work<T> = new Work<T>(() => void work.succeed(value));
    setImmediate(() => void work.succeed(value));
    return work;
  }

  #follow<O extends Operation, T>(
    pending: Pending,
    entry: Entry,
    operation: O,
    result: ((operation: O) => T) | undefined,
    signal: AbortSignal | undefined,
    site: CallSite,
  ): Promise<T> {
    const membership = this.#membership;
    const abort = (): void => void membership.fail(membership.abortion(signal?.reason));
    const settle = (): void => {
      if (work.settled) return;
      stopListening();
      membership.pending.delete(pending);
      signal?.removeEventListener("abort", abort);
      try {
        pending.waitSync();
        void work.succeed(result?.(operation) as T);
        this.recorder.complete(entry, operation);
      } catch (thrown) {
        void this.#reject(work, entry, thrown, site);
      }
    };
    const work = new Work<T>(settle);
    membership.pending.add(pending);
    signal?.addEventListener("abort", abort);
    const stopListening = whenSettled(pending.done, settle);
    return work;
  }

  #reject<T>(work: Work<T>, call: Entry, thrown: unknown, site: CallSite): Work<T> {
    const membership = this.#membership;
    const isKnown = isRefusal(thrown) || thrown === membership.obstacle;
    const cause = isKnown ? (thrown as DistError) : membership.fail(thrown);
    if (call.sequence > 0 && isRefusal(cause)) {
      const reason = `${call.method}, refused: ${cause.message}`;
      for (const { communicator } of membership.lanes) communicator.skip(call.sequence, reason);
    } else if (call.sequence > 0) {
      this.#firstFailed = Math.min(this.#firstFailed, call.sequence);
    }
    void this.#report(work, call, cause, site);
    this.recorder.fail(call, cause.code);
    return work;
  }

  #report<T>(work: Work<T>, call: CallName, cause: DistError, site: CallSite): Work<T> {
    const { world, closure } = this.#membership;
    const error = callError(this.#membership, call, cause, site);
    if (!isRefusal(cause) && cause !== closure)
      return work.fail(error, () => world.seen(cause, true));
    world.raise(error);
    return work.fail(error, () => world.seen(error, false));
  }
}
