// Runs the cleanup of each FileStore that is still open when the process exits.

/** How long the exit may wait for another process to release the file's lock. */
const MAX_EXIT_DELAY_MS = 1000;

/** A callback returns `false` if the file was locked, and is then tried again. */
const callbacks = new Set<() => unknown>();

function runCallbacks(): void {
  const end = Date.now() + MAX_EXIT_DELAY_MS;
  const neverSet = new Int32Array(new SharedArrayBuffer(4));
  for (const callback of callbacks) {
    try {
      while (callback() === false && Date.now() < end) Atomics.wait(neverSet, 0, 0, 1);
    } catch {
      // There is no caller to throw to. Other processes will treat this one as killed.
    }
  }
}

export const atExit = {
  add(callback: () => unknown): void {
    if (callbacks.size === 0) process.on("exit", runCallbacks);
    callbacks.add(callback);
  },
  delete(callback: () => unknown): void {
    callbacks.delete(callback);
    if (callbacks.size === 0) process.off("exit", runCallbacks);
  },
};
