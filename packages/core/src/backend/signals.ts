// Lets SIGINT and SIGTERM end a Sync call. Without a listener they end the process by themselves.
// With one, Node runs the listener only once the call returns, so the call has to be aborted.
import { constants } from "node:os";
import { isMainThread } from "node:worker_threads";
import { aborted, type DistError } from "../errors.js";
import type { RendezvousInfo } from "../rendezvous/types.js";

/** How long a blocked call may still finish after a signal, which leaves the group usable. */
const GRACE_MS = 500;

/** Native code that notices a signal, given by its number, while JavaScript is blocked. */
export interface SignalCounter {
  /** Puts a counter in front of the handler that the signal has now, unless it is there already. */
  countSignal(signal: number): void;
  /** How many times the signal has come while it was being counted. */
  signalCount(signal: number): number;
}

export interface SignalWatch {
  /**
   * Follows one blocked call of the group with that id. Call the returned function between slices
   * of the wait, and once it gives an error, fail the group with that.
   */
  follow(group: bigint): () => DistError | undefined;
  /** Stops watching. Call it when the backend's last group of this world has closed. */
  stop(): void;
}

/**
 * Knows whether a signal has come that the program's listeners have yet to be given.
 *
 * It listens only while the program does, so the default action is kept. Its listener runs first and
 * removes itself, since some listeners end the process only if no other is registered.
 */
class Listener {
  readonly signal: NodeJS.Signals;
  readonly #counter: SignalCounter;
  readonly #users = new Set<SignalWatch>();
  #delivered = 0;

  constructor(signal: NodeJS.Signals, counter: SignalCounter) {
    this.signal = signal;
    this.#counter = counter;
  }

  get isWaiting(): boolean {
    return process.listenerCount(this.signal) > 0 && this.#arrived > this.#delivered;
  }

  start(user: SignalWatch): void {
    if (this.#users.add(user).size > 1) return;
    process.on("newListener", this.#onAdded).on("removeListener", this.#onRemoved);
    this.#delivered = this.#arrived;
    this.#resume();
  }

  stop(user: SignalWatch): void {
    if (!this.#users.delete(user) || this.#users.size > 0) return;
    process.off("newListener", this.#onAdded).off("removeListener", this.#onRemoved);
    process.off(this.signal, this.#onDelivery);
  }

  get #arrived(): number {
    return this.#counter.signalCount(constants.signals[this.signal]);
  }

  get #isListening(): boolean {
    return process.listeners(this.signal).includes(this.#onDelivery);
  }

  #listen(): void {
    if (this.#isListening) return;
    process.prependOnceListener(this.signal, this.#onDelivery);
    this.#counter.countSignal(constants.signals[this.signal]);
  }

  #resume(): void {
    if (this.#users.size > 0 && process.listenerCount(this.signal) > 0) this.#listen();
  }

  readonly #onDelivery = (): void => {
    this.#delivered = this.#arrived;
    process.nextTick(() => this.#resume());
  };

  readonly #onAdded = (event: string | symbol, listener: unknown): void => {
    if (event === this.signal && listener !== this.#onDelivery) this.#listen();
  };

  readonly #onRemoved = (event: string | symbol): void => {
    if (event !== this.signal || process.listenerCount(event) > 1 || !this.#isListening) return;
    process.off(event, this.#onDelivery);
    this.#delivered = this.#arrived;
  };
}

// One set for the process, even among copies of this package. Two listeners would take each other
// for the program's, and two counters could each end up in front of the other.
const LISTENERS = Symbol.for("rankwise.signals");
const shared = globalThis as { [LISTENERS]?: readonly Listener[] };
const SIGNALS = isMainThread ? (["SIGINT", "SIGTERM"] as const) : [];

/** Lets SIGINT and SIGTERM abort a backend's blocking calls. A process uses only its first `counter`. */
export function watchSignals(
  { rank, members }: Pick<RendezvousInfo, "rank" | "members">,
  counter: SignalCounter,
): SignalWatch {
  const listeners = (shared[LISTENERS] ??= SIGNALS.map((signal) => new Listener(signal, counter)));
  const { host, pid } = members[rank]!;
  const watch: SignalWatch = {
    follow(group) {
      let noticedAt: number | undefined;
      return () => {
        const signal = listeners.find(({ isWaiting }) => isWaiting)?.signal;
        if (!signal) return undefined;
        noticedAt ??= performance.now();
        if (performance.now() - noticedAt < GRACE_MS) return undefined;
        const story = `rank ${rank} (host ${host}, pid ${pid}) got ${signal} during a blocking call, and gave the call up so that its handler can run`;
        return aborted(group, rank, story);
      };
    },
    stop: () => listeners.forEach((listener) => listener.stop(watch)),
  };
  for (const listener of listeners) listener.start(watch);
  return watch;
}
