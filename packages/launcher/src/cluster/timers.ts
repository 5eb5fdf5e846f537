// A set of timers known by name.

export class Timers<Name extends string> {
  readonly #running = new Map<Name, NodeJS.Timeout>();

  /** Does nothing if the timer is running already. */
  startOnce(name: Name, ms: number, action: () => void): void {
    if (this.#running.has(name)) return;
    const fire = () => {
      this.#running.delete(name);
      action();
    };
    this.#running.set(name, setTimeout(fire, ms));
  }

  cancel(name: Name): void {
    clearTimeout(this.#running.get(name));
    this.#running.delete(name);
  }

  cancelAll(): void {
    for (const name of this.#running.keys()) this.cancel(name);
  }
}
