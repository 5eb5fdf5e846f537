// A clock that stands still while this process is stopped, by a signal, a debugger or its host.
//
// Node has no such clock, so a timer ticks while anything waits. A tick that is late by more than the
// CPU time used since the last one shows that the process did not run. A thread that sleeps in a
// blocking call looks the same, and could not have heard from another process either.

const TICK_MS = 100;

let waits = 0;
let ticker: NodeJS.Timeout | undefined;
let lastTick = { at: 0, cpuMs: 0 };
let stoppedMs = 0;

function readTick(): typeof lastTick {
  const { user, system } = process.cpuUsage();
  return { at: performance.now(), cpuMs: (user + system) / 1000 };
}

function tick(): void {
  const now = readTick();
  const idleMs = now.at - lastTick.at - Math.max(now.cpuMs - lastTick.cpuMs, 0);
  stoppedMs += Math.max(idleMs - 2 * TICK_MS, 0);
  lastTick = now;
}

/** Milliseconds from any origin. They leave out the stops that came while `watchForStops` was on. */
export function runningTime(): number {
  // After a stop, other callbacks may run before the ticker's.
  if (ticker && performance.now() - lastTick.at > 2 * TICK_MS) tick();
  return performance.now() - stoppedMs;
}

/** Notices stops until the function that it gives is called, once. */
export function watchForStops(): () => void {
  waits++;
  if (!ticker) {
    lastTick = readTick();
    ticker = setInterval(() => {
      tick();
      if (waits > 0) return;
      clearInterval(ticker);
      ticker = undefined;
    }, TICK_MS).unref();
  }
  return () => {
    waits--;
  };
}
