// As much of AbortController as the packages use. Node's own would take a quarter of a run's time.

class AbortSignal {
  aborted = false;
  reason;
  listeners = [];

  static any(signals) {
    const controller = new AbortController();
    for (const signal of signals) {
      if (signal.aborted) controller.abort(signal.reason);
      signal.addEventListener("abort", () => controller.abort(signal.reason));
    }
    return controller.signal;
  }

  addEventListener(_, listener) {
    this.listeners.push(listener);
  }

  removeEventListener(_, listener) {
    this.listeners = this.listeners.filter((each) => each !== listener);
  }

  throwIfAborted() {
    if (this.aborted) throw this.reason;
  }

  setMaxListeners() {}
}

class AbortController {
  signal = new AbortSignal();

  abort(reason = new Error("This operation was aborted")) {
    const { signal } = this;
    if (signal.aborted) return;
    signal.aborted = true;
    signal.reason = reason;
    for (const listener of signal.listeners) if (signal.listeners.includes(listener)) listener();
  }
}

Object.assign(globalThis, { AbortController, AbortSignal });
