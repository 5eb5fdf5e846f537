// Waiting, for stores that cannot wake a client: a file and Redis.
import { poll } from "./waiting.js";
import type { Driver, Entry } from "./driver.js";

const MAX_PAUSE_MS = 100;

export abstract class PollingDriver implements Pick<
  Driver,
  "wait" | "multiGet" | "queuePop" | "barrier"
> {
  abstract multiSet(entries: readonly Entry[], signal: AbortSignal): Promise<void>;
  abstract add(key: string, amount: bigint, signal: AbortSignal): Promise<bigint>;
  abstract check(keys: readonly string[], signal: AbortSignal): Promise<boolean>;
  protected abstract tryGet(
    keys: readonly string[],
    signal: AbortSignal,
  ): Promise<Buffer[] | false>;
  protected abstract tryPop(key: string, signal: AbortSignal): Promise<Buffer | false>;

  async wait(keys: readonly string[], signal: AbortSignal) {
    await poll(() => this.check(keys, signal), MAX_PAUSE_MS, signal);
  }

  multiGet(keys: readonly string[], signal: AbortSignal) {
    return poll(() => this.tryGet(keys, signal), MAX_PAUSE_MS, signal);
  }

  queuePop(key: string, signal: AbortSignal) {
    return poll(() => this.tryPop(key, signal), MAX_PAUSE_MS, signal);
  }

  /** The keys are those of PyTorch's FileStore, so that its processes can take part. */
  async barrier(key: string, worldSize: number, signal: AbortSignal) {
    const released = `${key}/last_member`;
    const arrivals = await this.add(`${key}/num_members`, 1n, signal);
    if (arrivals >= worldSize) await this.multiSet([[released, Buffer.from("1")]], signal);
    else await this.wait([released], signal);
  }
}
