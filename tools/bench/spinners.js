// Processes that only spin, to make the host a crowded one.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

/** @import { SpawnOptionsWithStdioTuple } from "node:child_process" */

export const SPINNERS = 30;
const LIFETIME_MS = 180_000;
const SPINNER = fileURLToPath(new URL("spinner.js", import.meta.url));

/**
 * Runs `measure` while the spinners run.
 * @template T
 * @param {() => Promise<T>} measure
 * @returns {Promise<T>}
 */
export async function withSpinners(measure) {
  // Linux shares the cores between sessions first (autogroup), and launchers give each rank its own.
  // In one session, all the spinners together would weigh as much as one rank.
  /** @type {SpawnOptionsWithStdioTuple<"ignore", "pipe", "inherit">} */
  const options = { detached: true, stdio: ["ignore", "pipe", "inherit"] };
  const args = [SPINNER, `${process.pid}`, `${LIFETIME_MS}`];
  const spinners = Array.from({ length: SPINNERS }, () => spawn(process.execPath, args, options));
  const exits = spinners.map((spinner) => once(spinner, "exit"));
  const earlyExit = Promise.race(exits).then(() => {
    throw new Error("a spinning process ended before the crowded scenario did");
  });
  try {
    const started = Promise.all(spinners.map(({ stdout }) => once(stdout, "data")));
    return await Promise.race([started.then(measure), earlyExit]);
  } finally {
    for (const spinner of spinners) spinner.kill();
    await Promise.allSettled(exits);
  }
}
