// Lets the stores that are still open sign off when the process exits.

/** How long an exit may be held up by a lock that others have. */
const PATIENCE_MS = 1000;

/** Each gives `false` if it has to be tried again. */
const farewells = new Set<() => unknown>();

function runFarewells(): void {
  const end = Date.now() + PATIENCE_MS;
  const neverSet = new Int32Array(new SharedArrayBuffer(4));
  for (const farewell of farewells) {
    try {
      while (farewell() === false && Date.now() < end) Atomics.wait(neverSet, 0, 0, 1);
    } catch {
      // Nobody is left to tell, and to others the process now merely looks killed.
    }
  }
}

export const atExit = {
  add(farewell: () => unknown): void {
    if (farewells.size === 0) process.on("exit", runFarewells);
    farewells.add(farewell);
  },
  delete(farewell: () => unknown): void {
    farewells.delete(farewell);
    if (farewells.size === 0) process.off("exit", runFarewells);
  },
};
