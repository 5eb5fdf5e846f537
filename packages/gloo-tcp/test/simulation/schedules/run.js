// Runs a range of seeds in child processes.
import { fork } from "node:child_process";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { inspect } from "node:util";
import { FOLDER, build } from "../build.js";
import { PLANTED_BUGS } from "./planted-bugs.js";
import { makeSchedule } from "./schedule.js";

/** A child keeps some memory of each killed worker, so it runs no more than this many seeds. */
const BATCH = 5000;
/** Of real time. The largest schedules take seconds. */
const LONGEST_SEED_MS = 120_000;
/** Nearly all that a run allocates is garbage by its end. */
const V8_FLAGS = ["--min-semi-space-size=64", "--max-semi-space-size=64"];

/**
 * Calls `onResult` with each seed's `{ seed, digest, broken, counts }`, where `broken` has an example
 * for each check that failed. It stops early if that gives true.
 */
export async function runSchedules({ first, count, size, bug, trace, jobs }, onResult) {
  const addon = PLANTED_BUGS[bug]?.file.endsWith(".cc") ? "mutant" : "addon";
  await build(addon);
  jobs ??= availableParallelism();
  const env = { ...process.env, SIMULATION_ADDON: join(FOLDER, `${addon}.node`) };
  if (bug) env.SIMULATION_BUG = bug;
  if (trace) env.TRACE = "1";
  const batchSize = Math.min(BATCH, Math.ceil(count / jobs));
  const stop = new AbortController();
  let next = first;

  async function runBatch(from, end) {
    while (from < end && !stop.signal.aborted) {
      const batch = JSON.stringify({ first: from, count: end - from, size });
      const child = fork(join(import.meta.dirname, "batch.js"), [batch], {
        env,
        execArgv: V8_FLAGS,
      });
      const report = (result) => {
        from++;
        if (stop.signal.aborted || onResult(result)) {
          stop.abort();
          child.kill();
        }
      };
      const watchdog = setTimeout(() => child.kill("SIGKILL"), LONGEST_SEED_MS);
      let hasLoaded = false;
      child.on("message", (message) => {
        watchdog.refresh();
        if (hasLoaded) report(message);
        hasLoaded = true;
      });
      const [code, signal] = await once(child, "close");
      clearTimeout(watchdog);
      if (from === end || stop.signal.aborted) return;
      if (!hasLoaded) throw new Error("the simulation could not be loaded");
      const broken = child.killed
        ? { nothingHangs: "something spins, and simulated time stands still" }
        : { nothingCrashes: `the real process ends with ${signal ?? code}` };
      report({ seed: from, broken, counts: {} });
    }
  }
  const runBatches = async () => {
    while (next < first + count) await runBatch(next, Math.min((next += batchSize), first + count));
  };
  await Promise.all(Array.from({ length: jobs }, runBatches));
}

/** What broke, the schedule, and the command that replays it. */
export function describeFailure({ seed, broken }, { size, bug } = {}) {
  const { faults, ...job } = makeSchedule(seed, size);
  const line = (value) => inspect(value, { breakLength: Infinity, compact: true });
  const flags = [`--seed ${seed}`, size && `--size ${size}`, bug && `--bug ${bug}`];
  return [
    ...Object.entries(broken).map(([check, example]) => `seed ${seed} breaks ${check}: ${example}`),
    ...[job, ...faults].map((each) => `  ${line(each)}`),
    `  npm run simulate -- ${flags.filter(Boolean).join(" ")} --trace`,
  ].join("\n");
}
