// A group of the addon's, and the Promises of its jobs that run in the background.
import type { Pending } from "@rankwise/core/backend";
import { native } from "./native.js";

interface Followed {
  readonly settle: () => void;
  /** Kept from garbage collection until the job has settled. */
  readonly retained: unknown;
}

export class Jobs {
  readonly handle: number;
  destroyed = false;
  readonly #followed = new Map<number, Followed>();

  constructor(device: number) {
    this.handle = native().createGroup(device, (job) => this.#followed.get(job)?.settle());
  }

  /** Gives whether the job succeeded. It waits in slices, between which a worker can be terminated. */
  wait(job: number): boolean {
    for (;;) {
      const succeeded = native().wait(this.handle, job);
      if (succeeded !== undefined) return succeeded;
    }
  }

  /** `conclude` runs once, when the job has settled. What it throws is the outcome. */
  follow(job: number, conclude: (succeeded: boolean) => void, retained?: unknown): Pending {
    let failure: { readonly error: unknown } | undefined;
    let settle!: () => void;
    const done = new Promise<void>((resolve, reject) => {
      settle = () => {
        if (!this.#followed.delete(job)) return;
        if (this.#followed.size === 0) native().keepAlive(this.handle, false);
        try {
          resolve(conclude(this.wait(job)));
        } catch (error) {
          failure = { error };
          reject(error);
        }
      };
    });
    if (this.#followed.size === 0) native().keepAlive(this.handle, true);
    this.#followed.set(job, { settle, retained });
    return {
      done,
      waitSync() {
        settle();
        if (failure) throw failure.error;
      },
    };
  }

  /** For a group that has closed, so that all its jobs have settled. */
  destroy(): void {
    for (const { settle } of this.#followed.values()) settle();
    this.destroyed = true;
    native().destroyGroup(this.handle);
  }
}
