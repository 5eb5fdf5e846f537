// A group of the addon's, and the Promises of its jobs that run in the background.
import type { DistError } from "@rankwise/core";
import type { Pending } from "@rankwise/core/backend";
import { native } from "./native.js";

interface Followed {
  readonly settle: () => void;
  /** Kept from garbage collection until the job has settled. */
  readonly retained: unknown;
}

/** How a blocked call learns that it must give way to a signal's handler, and how it does. */
interface Interruptions {
  follow(): () => DistError | undefined;
  fail(failure: DistError): void;
}

export class Jobs {
  readonly handle: number;
  destroyed = false;
  readonly #followed = new Map<number, Followed>();
  readonly #interruptions: Interruptions;

  constructor(device: number, interruptions: Interruptions) {
    this.#interruptions = interruptions;
    this.handle = native().createGroup(device, (job) => this.#followed.get(job)?.settle());
  }

  /** Gives whether the job succeeded. Between slices it sees signals, and a worker can be ended. */
  wait(job: number): boolean {
    const interruption = this.#interruptions.follow();
    for (;;) {
      const succeeded = native().wait(this.handle, job);
      if (succeeded !== undefined) return succeeded;
      const failure = interruption();
      if (failure) this.#interruptions.fail(failure);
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
