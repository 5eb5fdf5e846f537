// The path that every call takes: number it, check it, hand it to a backend, report how it ended.
import type { Communicator, Pending } from "../backend/backend.js";
import type { Method, Operation } from "../backend/operation.js";
import { applyOptions, type AnyOptions } from "../calls/options.js";
import type { MethodRow, Request } from "../calls/request.js";
import { DistError, invalidArgument } from "../errors.js";
import type { Entry } from "../recorder/entry.js";
import { Recorder } from "../recorder/recorder.js";
import { captureSite, type CallSite } from "./call-error.js";
import { communicatorFor, onStream, soleCpuCommunicator } from "./backends.js";
import type { GroupState } from "./group-state.js";
import { Outcomes } from "./outcomes.js";
import { PendingCall } from "./pending-call.js";
import { Work, succeeded } from "./work.js";

/** Only this many pending calls keep a stack trace, which takes more memory than the rest of a call. */
const MOST_SITES = 1024;
const NO_SITE: CallSite = {};

/* oxlint-disable typescript/unbound-method -- methods are only named, as the ends of stack traces */
export class Dispatcher {
  readonly recorder: Recorder;
  readonly #group: GroupState;
  readonly #outcomes: Outcomes;
  /** The fast path: the communicator for host tensors, if it is the only one and supports every call. */
  readonly #sole: Communicator | undefined;
  readonly #size: number;
  #sequence = 0;

  constructor(group: GroupState) {
    const { id, rank, ranks, world } = group;
    this.recorder = new Recorder(Object.freeze({ id: id.toString(16), rank, ranks }), world.trace);
    this.#group = group;
    this.#outcomes = new Outcomes(group, this.recorder);
    this.#sole = soleCpuCommunicator(group.backends);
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

  /** Makes a blocking call. `a`, `b` and `c` are its arguments: a list or a closure would allocate. */
  run<T = void>(row: MethodRow, options?: AnyOptions, a?: unknown, b?: unknown, c?: unknown): T {
    const { recorder } = this;
    const sequence = row.isCollective ? ++this.#sequence : 0;
    let operation: Operation | undefined;
    let entry: Entry | undefined;
    let clock: Float64Array | undefined;
    try {
      const request = this.#request(row, sequence, options, true);
      operation = row.describe(request, a, b, c);
      if (request.stream) operation = onStream(this.#group.backends, operation, request.stream);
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
      const { signal, stream } = request;
      if (stream) operation = onStream(this.#group.backends, operation, stream);
      if (signal?.aborted && !row.mayGiveUp) throw this.#group.giveUp(signal.reason);
      const communicator = this.#communicatorFor(operation);
      clock = communicator.callClock;
      entry = recorder.beginUnlessInBurst(operation, false, clock);
      // A subscriber to `rankwise:call:start` may have just aborted the signal.
      if (signal?.aborted && !row.mayGiveUp) throw this.#group.giveUp(signal.reason);
      const pending = signal?.aborted ? undefined : communicator.start(operation);
      if (pending) {
        entry ??= recorder.beginLate(row.name, sequence, false, operation, clock);
        return this.#follow(row, pending, entry, operation, signal) as Promise<T>;
      }
      const value = row.result?.(operation) as T;
      recorder.completeAtOnce(entry, operation, false);
      return this.#resolve(value);
    } catch (thrown) {
      entry ??= recorder.beginLate(row.name, sequence, false, operation, clock);
      return this.#outcomes.reject(new Work<T>(), entry, thrown, captureSite(this.start));
    }
  }

  /** Runs a method that is no single operation, such as `split`, and reports errors as a call does. */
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
        const cause = thrown instanceof DistError ? thrown : this.#group.fail(thrown);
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
    const { terminalError, rank, timeoutMs, world } = this.#group;
    if (terminalError) throw terminalError;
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
      stream: undefined,
      op: undefined,
      options: undefined,
    };
    if (options !== undefined) applyOptions(request, options, row.options);
    return request;
  }

  #communicatorFor(operation: Operation): Communicator {
    if (this.#sole !== undefined && operation.device === "cpu") return this.#sole;
    return communicatorFor(this.#group.backends, operation);
  }

  #follow(
    row: MethodRow,
    pending: Pending,
    { index }: Entry,
    operation: Operation,
    signal: AbortSignal | undefined,
  ): Promise<unknown> {
    const site = this.#group.pendingCalls < MOST_SITES ? captureSite(this.start) : NO_SITE;
    return new PendingCall(this.#outcomes, row, pending, index, operation, signal, site).work;
  }

  #resolve<T>(value: T): Promise<T> {
    if (this.#group.world.eventLoop.isTurnDue()) return resolveAfterTurn(value);
    return succeeded(value);
  }
}

function resolveAfterTurn<T>(value: T): Promise<T> {
  const succeed = (): void => void work.succeed(value);
  const work: Work<T> = new Work<T>({ block: succeed });
  setImmediate(succeed);
  return work;
}
