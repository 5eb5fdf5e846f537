// Lets SIGINT and SIGTERM end a Sync call. Without a listener they end the process by themselves.
// With one, Node runs it only once the call returns, so the call has to give way.
import { constants } from "node:os";
import { isMainThread } from "node:worker_threads";
import { addon } from "./native.js";

/** Lets a call that is merely waiting its turn finish, so that the handler finds the group whole. */
const GRACE_MS = 500;

/**
 * Knows whether a signal has come that the program's listeners have yet to be given.
 *
 * Its own listener is there only beside the program's, so the default action is kept. It goes first
 * and steps aside, since some listeners end the process only if they find themselves alone.
 */
class Watch {
  readonly signal: NodeJS.Signals;
  #isStarted = false;
  #delivered = 0;

  constructor(signal: NodeJS.Signals) {
    this.signal = signal;
  }

  get isWaiting(): boolean {
    return process.listenerCount(this.signal) > 0 && this.#arrived > this.#delivered;
  }

  start(): void {
    this.#isStarted = true;
    process.on("newListener", this.#onAdded).on("removeListener", this.#onRemoved);
    this.#delivered = this.#arrived;
    this.#resume();
  }

  stop(): void {
    this.#isStarted = false;
    process.off("newListener", this.#onAdded).off("removeListener", this.#onRemoved);
    process.off(this.signal, this.#onDelivery);
  }

  get #arrived(): number {
    return addon().signalCount(constants.signals[this.signal]);
  }

  get #isListening(): boolean {
    return process.listeners(this.signal).includes(this.#onDelivery);
  }

  #listen(): void {
    if (this.#isListening) return;
    process.prependOnceListener(this.signal, this.#onDelivery);
    addon().countSignal(constants.signals[this.signal]);
  }

  #resume(): void {
    if (this.#isStarted && process.listenerCount(this.signal) > 0) this.#listen();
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

const WATCHES = isMainThread ? [new Watch("SIGINT"), new Watch("SIGTERM")] : [];

export const watchSignals = (): void => WATCHES.forEach((watch) => watch.start());
export const unwatchSignals = (): void => WATCHES.forEach((watch) => watch.stop());

/** Follows one blocked call. */
export class Interruption {
  #noticedAt: number | undefined;

  /** The signal that the call should give way to now, if any. */
  due(): NodeJS.Signals | undefined {
    const signal = WATCHES.find((watch) => watch.isWaiting)?.signal;
    if (!signal) return undefined;
    this.#noticedAt ??= performance.now();
    return performance.now() - this.#noticedAt >= GRACE_MS ? signal : undefined;
  }
}
