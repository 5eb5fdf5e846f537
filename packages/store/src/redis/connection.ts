// The connection to one Redis server, which is made anew if the server closes it for being idle.
import type { StoreError } from "../errors.js";
import { SerialQueue } from "../serial-queue.js";
import { onAbort, poll } from "../waiting.js";
import type { RedisAddress } from "./address.js";
import { type Argument, isErrorReply, openClient, type RedisClient } from "./client.js";
import { redisFailure, throwIfPermanent } from "./failures.js";

/** How long a connection is sure to stay open unused. Redis's shortest `timeout` is a second. */
const FRESH_MS = 500;
const PING_INTERVAL_MS = 15_000;

export class RedisConnection {
  readonly #address: RedisAddress;
  readonly #order = new SerialQueue();
  /** Ends the socket of the moment. */
  #hangUp = new AbortController();
  #client!: RedisClient;
  /** Differs between runs of a server. It is undefined where the server will not say. */
  #runId: string | undefined;
  #lastUsed = 0;
  #pings: NodeJS.Timeout | undefined;
  /** Once set, nothing is dialled again. */
  #lost: StoreError | undefined;

  constructor(address: RedisAddress) {
    this.#address = address;
  }

  /** Retries while the server may yet come up. `onFailure` gets the errors that it retries after. */
  async open(signal: AbortSignal, onFailure: (error: unknown) => void): Promise<void> {
    const attempt = async () => {
      try {
        this.#runId = await this.#dial();
        return true;
      } catch (error) {
        this.#hangUp.abort();
        signal.throwIfAborted();
        onFailure(error);
        await throwIfPermanent(this.#address, error, signal);
        return false;
      }
    };
    const unlisten = onAbort(signal, () => this.#hangUp.abort());
    await poll(attempt, 1000, signal).finally(unlisten);
    const ping = () => void this.#order.run(() => this.#ensureOpen()).catch(() => {});
    this.#pings = setInterval(ping, PING_INTERVAL_MS).unref();
  }

  /** Commands go out in order, and none waits for another's reply. */
  async send<Reply>(command: Argument[]): Promise<Reply> {
    try {
      const { reply } = await this.#order.run(async () => {
        await this.#ensureOpen();
        return { reply: this.#client.send<Reply>(command) };
      });
      return await reply;
    } catch (cause) {
      // Otherwise the command may or may not have run, and no later one may overtake it.
      throw isErrorReply(cause) ? redisFailure(this.#address, cause) : this.#giveUp(cause);
    }
  }

  close(): void {
    this.#giveUp(new Error("it was closed"));
  }

  #giveUp(cause: unknown): StoreError {
    clearInterval(this.#pings);
    this.#hangUp.abort();
    return (this.#lost ??= redisFailure(this.#address, cause));
  }

  /** No timer pings while the event loop is blocked. So a ping, which is safe to lose, goes first. */
  async #ensureOpen(): Promise<void> {
    if (this.#lost) throw this.#lost;
    const isFresh = performance.now() - this.#lastUsed < FRESH_MS;
    if (!isFresh) await this.#client.send(["PING"]).catch(() => {});
    if (this.#lost) throw this.#lost;
    if (!this.#client.isOpen()) await this.#redial();
    this.#lastUsed = performance.now();
  }

  async #redial(): Promise<void> {
    try {
      if ((await this.#dial()) === this.#runId) return;
      throw new Error("the server has restarted or been replaced, and may have lost writes");
    } catch (cause) {
      throw this.#giveUp(cause);
    }
  }

  /** Gives the server's run ID. */
  async #dial(): Promise<string | undefined> {
    this.#hangUp.abort();
    this.#hangUp = new AbortController();
    this.#client = await openClient(this.#address, this.#hangUp.signal);
    await this.#client.send(["PING"]);
    const info = await this.#client.send<Buffer>(["INFO", "server"]).catch((error: unknown) => {
      if (!isErrorReply(error)) throw error;
    });
    return /run_id:(\w+)/.exec(String(info ?? ""))?.[1];
  }
}
