// The path that every call takes: number it, check it, hand it to a backend, report how it ended.
import type { Communicator, Pending } from "../backend/backend.js";
import type { Method, Operation } from "../backend/operation.js";
import type { MethodRow } from "../calls/methods.js";
import { applyOptions } from "../calls/options.js";
import type { AnyOptions } from "../calls/options.js";
import type { Request } from "../calls/request.js";
import { DistError, invalidArgument } from "../errors.js";
import type { Entry } from "../recorder/entry.js";
import { Recorder } from "../recorder/recorder.js";
import { captureSite } from "./call-error.js";
import type { CallSite } from "./call-error.js";
import { communicatorFor, soleCpuCommunicator } from "./lanes.js";
import type { Membership } from "./membership.js";
import { Outcomes } from "./outcomes.js";
import { PendingCall } from "./pending-call.js";
import { Work, succeeded } from "./work.js";

/** A stack takes more memory than all the rest of a pending call, so only this many keep theirs. */
const MOST_SITES = 1024;
const NO_SITE: CallSite = {};

/* oxlint-disable typescript/unbound-method -- methods are only named, as the ends of stack traces */
export class Dispatcher {
  readonly recorder: Recorder;
  readonly #membership: Membership;
  readonly #outcomes: Outcomes;
  /** Where every call on host tensors goes, if that takes no choosing, checking or telling others. */
  readonly #sole: Communicator | undefined;
  readonly #size: number;
  #sequence = 0;

  constructor(membership: Membership) {
    const { id, rank, ranks, world } = membership;
    this.recorder = new Recorder(Object.freeze({ id: id.toString(16), rank, ranks }), world.trace);
    this.#membership = membership;
    this.#outcomes = new Outcomes(membership, this.recorder);
    this.#sole = soleCpuCommunicator(membership.lanes);
    this.#size = ranks.length;
  }

  /** The number of the latest collective. */
  get sequence(): number {
    return this.#sequence;
  }

  /** The number up to which no collective has failed, provided that none is pending. */
  get completed(): number {
    return Math.min(this.#sequence, this.#outcomes.firstFailed - 1);
  }

  /** `a`, `b` and `c` are the caller's arguments: a list or a closure would be an allocation. */
  run<T = void>(row: MethodRow, options?: AnyOptions, a?: unknown, b?: unknown, c?: unknown): T {
    const { recorder } = this;
    const sequence = row.isCollective ? ++this.#sequence : 0;
    let operation: Operation | undefined;
    let entry: Entry | undefined;
    let clock: Float64Array | undefined;
    try {
      operation = row.describe(this.#request(row, sequence, options, true), a, b, c);
      const communicator = this.#communicatorFor(operation);
      clock = communicator.callClock;
      entry = recorder.beginUnlessInBurst(operation, true, clock);
      communicator.run(operation);
      const value = row.result?.(operation) as T;
      recorder.completeAtOnce(entry, operation, true);
      return value;
    } catch (thrown) {
      entry ??= recorder.beginLate(row.name, sequence, true, operation, clock);
      return this.#outcomes.reject(new Work<T>(), entry, thrown, captureSite(this.run)).waitSync();
    }
  }

  start<T = void>(
    row: MethodRow,
    options?: AnyOptions,
    a?: unknown,
    b?: unknown,
    c?: unknown,
  ): Promise<T> {
    const { recorder } = this;
    const sequence = row.isCollective ? ++this.#sequence : 0;
    let operation: Operation | undefined;
    let entry: Entry | undefined;
    let clock: Float64Array | undefined;
    try {
      const request = this.#request(row, sequence, options, false);
      operation = row.describe(request, a, b, c);
      const { signal } = request;
      if (signal?.aborted) throw this.#membership.abortion(signal.reason);
      const communicator = this.#communicatorFor(operation);
      clock = communicator.callClock;
      entry = recorder.beginUnlessInBurst(operation, false, clock);
      // A subscriber may have just aborted it.
      if (signal?.aborted) throw this.#membership.abortion(signal.reason);
      const pending = communicator.start(operation);
      if (pending) {
        entry ??= recorder.beginLate(row.name, sequence, false, operation, clock);
        return this.#follow(pending, entry, operation, signal) as Promise<T>;
      }
      const value = row.result?.(operation) as T;
      recorder.completeAtOnce(entry, operation, false);
      return this.#resolve(value);
    } catch (thrown) {
      entry ??= recorder.beginLate(row.name, sequence, false, operation, clock);
      return this.#outcomes.reject(new Work<T>(), entry, thrown, captureSite(this.start));
    }
  }

  /** Runs a step that is no single operation, such as making a group, with a call's manners. */
  compose<T>(method: string, step: () => Promise<T>): Promise<T> {
    const site = captureSite(this.compose);
    const work = new Work<T>({
      block() {
        throw invalidArgument(`waitSync cannot wait for ${method}(), which needs the event loop`);
      },
    });
    step().then(
      (value) => work.succeed(value),
      (thrown: unknown) => {
        const cause = thrown instanceof DistError ? thrown : this.#membership.fail(thrown);
        // The error of a call made within the step is reported under the step's name.
        const root = cause.cause instanceof DistError ? cause.cause : cause;
        void this.#outcomes.report(work, { method }, root, site);
      },
    );
    return work;
  }

  #request(
    row: MethodRow,
    sequence: number,
    options: AnyOptions | undefined,
    blocking: boolean,
  ): Request<Method> {
    const { obstacle, rank, timeoutMs, world } = this.#membership;
    if (obstacle) throw obstacle;
    const request: Request<Method> = {
      method: row.name,
      sequence,
      rank,
      size: this.#size,
      blocking,
      warnings: world.warnings,
      label: "",
      timeoutMs,
      signal: undefined,
      options: undefined,
    };
    if (options !== undefined) applyOptions(request, options, row.options);
    return request;
  }

  #communicatorFor(operation: Operation): Communicator {
    if (this.#sole !== undefined && operation.device === "cpu") return this.#sole;
    return communicatorFor(this.#membership.lanes, operation);
  }

  #follow(
    pending: Pending,
    { index }: Entry,
    operation: Operation,
    signal: AbortSignal | undefined,
  ): Promise<unknown> {
    const site = this.#membership.pending.size < MOST_SITES ? captureSite(this.start) : NO_SITE;
    return new PendingCall(this.#outcomes, pending, index, operation, signal, site).work;
  }

  #resolve<T>(value: T): Promise<T> {
    if (this.#membership.world.eventLoop.isTurnDue()) return resolveAfterTurn(value);
    return succeeded(value);
  }
}

function resolveAfterTurn<T>(value: T): Promise<T> {
  const succeed = (): void => void work.succeed(value);
  const work: Work<T> = new Work<T>({ block: succeed });
  setImmediate(succeed);
  return work;
}
