// Runs jobs under --on-failure replace, and kills their workers, the oldest first.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { defined } from "../../narrow.js";

/** @type {(relative: string) => string} */
const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

/** @type {(start: number) => number} */
const secondsSince = (start) => (performance.now() - start) / 1000;

/**
 * Resolves when the job has ended well.
 * @param {number} ranks
 * @param {string[]} command
 * @param {(line: string, killOldest: () => void) => void} onLine
 * @returns {Promise<void>}
 */
async function runJob(ranks, command, onLine) {
  const launcher = path("../../../packages/launcher/bin/rankwise.js");
  const flags = [
    "--nproc-per-node",
    `${ranks}`,
    "--on-failure",
    "replace",
    "--max-restarts",
    "1000",
  ];
  const preload = `--import=${new URL("print-pid.js", import.meta.url).href}`;
  const child = spawn(process.execPath, [launcher, "run", ...flags, ...command], {
    env: { ...process.env, NODE_OPTIONS: preload, COLUMNS: undefined },
    stdio: ["ignore", "pipe", "pipe"],
  });
  /** @type {number[]} */
  const pids = [];
  const killOldest = () => void process.kill(defined(pids.shift()), "SIGKILL");
  createInterface(child.stdout).on("line", (line) => {
    const pid = /\] pid (\d+)$/.exec(line)?.[1];
    if (pid) pids.push(Number(pid));
    else onLine(line, killOldest);
  });
  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, "close")]);
  if (status !== 0) throw new Error(`the job failed:\n${stderr}`);
}

/**
 * A job that only calls collectives. Each kill comes as soon as the last replacement is at work.
 * @param {number} ranks
 * @param {number} kills
 * @returns {Promise<{ delays: number[], allReduceMicros: number, growMicros: number }>}
 */
export async function runBareJob(ranks, kills) {
  const result = { delays: /** @type {number[]} */ ([]), allReduceMicros: NaN, growMicros: NaN };
  let killedAt = NaN;
  await runJob(ranks, [path("rank.js"), `${kills}`], (line, killOldest) => {
    if (line.startsWith("{")) Object.assign(result, JSON.parse(line));
    else result.delays.push(secondsSince(killedAt));
    if (result.delays.length === kills) return;
    killedAt = performance.now();
    killOldest();
  });
  return result;
}

/**
 * Times the digits example from its first step to its accuracy.
 * @param {number} ranks
 * @param {string[]} args
 * @param {number} [everySeconds] Between kills, until the last epoch ends. Without it there are none.
 * @returns {Promise<{ seconds: number, accuracy: number, finalSize: number, kills: number, delays: number[] }>}
 */
export async function trainDigits(ranks, args, everySeconds) {
  const result = { seconds: NaN, accuracy: NaN, finalSize: NaN, kills: 0 };
  /** @type {number[]} */
  const delays = [];
  /** @type {number[]} The times of the kills that no replacement has made good yet. */
  const unreplaced = [];
  /** @type {NodeJS.Timeout | undefined} */
  let timer;
  let [start, size] = [NaN, ranks];
  const main = path("../../../examples/digits/main.ts");
  await runJob(ranks, [main, ...args], (line, killOldest) => {
    const announced = /Training on \d+ digits with (\d+) rank/.exec(line)?.[1];
    if (announced && Number.isNaN(start)) {
      start = performance.now();
      const kill = () => {
        // On a slow machine, the last rank that has the weights must live to pass them on.
        if (unreplaced.length === ranks - 1) return;
        result.kills++;
        unreplaced.push(performance.now());
        killOldest();
      };
      if (everySeconds) timer = setInterval(kill, 1000 * everySeconds);
    }
    if (announced) {
      delays.push(...unreplaced.splice(0, Number(announced) - size).map(secondsSince));
      size = Number(announced);
    }
    if (/epoch (\d+)\/\1 /.test(line)) clearInterval(timer);
    const [, accuracy, finalSize] = /Test accuracy: ([\d.]+)% .* on (\d+) rank/.exec(line) ?? [];
    if (!accuracy) return;
    result.seconds = secondsSince(start);
    [result.accuracy, result.finalSize] = [Number(accuracy), Number(finalSize)];
  }).finally(() => clearInterval(timer));
  return { ...result, delays };
}
