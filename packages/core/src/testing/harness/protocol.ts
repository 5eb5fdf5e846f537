// What a test and the ranks that it started say to each other.

/** What a rank's function is called with. Its environment is set for `initProcessGroup`. */
export interface RankContext<Args = unknown> {
  readonly rank: number;
  readonly size: number;
  readonly args: Args;
  /** Resolves the test's `heard(topic)` on this rank with `value`. */
  readonly tell: (topic: string, value?: unknown) => Promise<void>;
  /** Gives the value of the test's `tell(topic)` to this rank, past or future. */
  readonly heard: <T = unknown>(topic: string) => Promise<T>;
}

export type Message =
  | { kind: "start"; module: string; name: string; rank: number; size: number; args: unknown }
  | { kind: "tell"; topic: string; value: unknown }
  | { kind: "returned"; value: unknown }
  | { kind: "threw"; fields: Record<string, unknown> };

/** The first value told on each topic, whether it comes before or after someone asks. */
export class Topics {
  readonly #topics = new Map<string, { value: Promise<unknown>; set(value: unknown): void }>();

  told(topic: string, value: unknown): void {
    this.#entry(topic).set(value);
  }

  heard<T>(topic: string): Promise<T> {
    return this.#entry(topic).value as Promise<T>;
  }

  #entry(topic: string) {
    if (!this.#topics.has(topic)) {
      let set!: (value: unknown) => void;
      const value = new Promise((resolve) => (set = resolve));
      this.#topics.set(topic, { value, set });
    }
    return this.#topics.get(topic)!;
  }
}
