// How many of a group's calls are in the background. A set of a million would be slow to keep.

export class PendingCount {
  size = 0;
  #onDrained: (() => void) | undefined;

  add(): void {
    this.size++;
  }

  remove(): void {
    if (--this.size === 0) this.#onDrained?.();
  }

  /** Resolves once none is left. It serves one waiter. */
  async drained(): Promise<void> {
    if (this.size > 0) await new Promise<void>((resolve) => (this.#onDrained = resolve));
  }
}
