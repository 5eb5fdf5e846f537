// One time limit that many waits share.

const MAX_TIMER_MS = 2 ** 31 - 1;
const HINT_AFTER_MS = 10_000;

/** How long a rank that has failed spends on each step of telling the others why. */
export const GRACE_MS = 2000;

/** Gives the result of `work`, or nothing if it fails or is slow: the store may be gone or frozen. */
export function settleWithin<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, undefined);
    void work.then(resolve, () => resolve(undefined)).finally(() => clearTimeout(timer));
  });
}

export class Deadline {
  readonly totalMs: number;
  readonly #end: number;

  constructor(totalMs: number) {
    this.totalMs = totalMs;
    this.#end = performance.now() + totalMs;
  }

  get passed(): boolean {
    return performance.now() >= this.#end;
  }

  /** What is left of it, as a timeout that any store accepts. */
  get timeoutMs(): number {
    return Math.min(Math.max(Math.ceil(this.#end - performance.now()), 1), MAX_TIMER_MS);
  }

  /** A deadline in `ms` from now, unless this one comes sooner. */
  atMost(ms: number): Deadline {
    return new Deadline(Math.min(ms, this.timeoutMs));
  }

  /** Says on stderr what the process is waiting for if `work` is slow, well before giving up. */
  async hinting<T>(work: Promise<T>, waitingFor: () => string): Promise<T> {
    const hint = () => {
      const seconds = Math.ceil(this.timeoutMs / 1000);
      process.stderr.write(`rankwise: ${waitingFor()}; giving up in ${seconds} s\n`);
    };
    const timer = setTimeout(hint, Math.min(HINT_AFTER_MS, this.timeoutMs / 2));
    try {
      return await work;
    } finally {
      clearTimeout(timer);
    }
  }
}
