// Polls the join queue in the background, so that `grow()` need not ask the store.
import { Deadline } from "@rankwise/store/runtime";
import { GRACE_MS, settleWithin } from "../rendezvous/failure.js";
import type { StoreConnection, StoreEndpoint } from "../rendezvous/store-endpoint.js";
import { textOf } from "../show.js";
import { JoinQueue } from "./join-queue.js";

const POLL_MS = 50;
const RECONNECT_MS = 1000;
/** An answer that is older than this shows that the program keeps the event loop from turning. */
const STALE_MS = 1000;
const REFRESH_MS = 250;

export class QueueWatcher {
  hasRequests = false;
  readonly #endpoint: StoreEndpoint;
  #connection: StoreConnection | undefined;
  #polling: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #answeredAt = -Infinity;
  #isStoreLost = false;
  #isStopped = false;

  constructor(endpoint: StoreEndpoint) {
    this.#endpoint = endpoint;
    void this.#poll();
  }

  /** Whether `hasRequests` needs a `refresh()`. */
  get isStale(): boolean {
    return !this.#isStoreLost && performance.now() - this.#answeredAt > STALE_MS;
  }

  async refresh(): Promise<void> {
    // A poll that is under way may have been asked long ago.
    const polled = Promise.resolve(this.#polling).then(() => this.#poll());
    await settleWithin(REFRESH_MS, polled);
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await this.#polling;
    clearTimeout(this.#timer);
    await this.#disconnect();
  }

  async #poll(): Promise<void> {
    if (this.#isStopped) return;
    clearTimeout(this.#timer);
    await (this.#polling ??= this.#ask().finally(() => {
      this.#polling = undefined;
      const pauseMs = this.#isStoreLost ? RECONNECT_MS : POLL_MS;
      this.#timer = setTimeout(() => void this.#poll(), pauseMs).unref();
    }));
  }

  async #ask(): Promise<void> {
    const askedAt = performance.now();
    try {
      this.#connection ??= await this.#endpoint.open(new Deadline(GRACE_MS));
      this.hasRequests = await new JoinQueue(this.#connection.store).hasRequests();
      this.#answeredAt = askedAt;
      this.#isStoreLost = false;
    } catch (error) {
      if (!this.#isStoreLost && !this.#isStopped) {
        const { name } = this.#endpoint;
        console.error(`rankwise: nobody can join until ${name} answers again: ${textOf(error)}`);
      }
      this.hasRequests = false;
      this.#isStoreLost = true;
      await this.#disconnect();
    }
  }

  async #disconnect(): Promise<void> {
    await this.#connection?.close().catch(() => {});
    this.#connection = undefined;
  }
}
