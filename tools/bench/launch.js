// Times launch, init, barrier and exit, and takes each rank's peak memory, beside torchrun and PyTorch.
// Then times a restart.
//
//   node tools/bench/launch.js [--ranks 2] [--runs 5]      (Linux only)
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { outsideProgram } from "rankwise-test-utils/outside";
import { defined } from "../narrow.js";
import { median } from "./statistics.js";
import { statusOf } from "./status.js";

/** @typedef {[program: string, ...args: string[]]} Command */
/** @typedef {{ seconds: number, peakMiB: number }} Sample `peakMiB` is the largest rank's. */

const TARGET = { speedUp: 12, peakMiB: 80, restartSeconds: 1 };

const { values } = parseArgs({
  options: { ranks: { type: "string", default: "2" }, runs: { type: "string", default: "5" } },
});
const [ranks, runs] = [Number(values.ranks), Number(values.runs)];
if (![ranks, runs].every((count) => Number.isInteger(count) && count > 0)) {
  throw new Error("--ranks and --runs take whole numbers above 0");
}

/** @type {(relative: string) => string} */
const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const flags = ["--standalone", "--nproc-per-node", `${ranks}`];
/** @type {Command} */
const rankwiseRun = [
  process.execPath,
  path("../../packages/launcher/bin/rankwise.js"),
  "run",
  ...flags,
];
/** @type {Command} */
const torchrun = [outsideProgram("torchrun", "pytorch"), ...flags];

/** @type {(command: Command) => string} */
function outputOf([program, ...args]) {
  const { status, stdout, stderr } = spawnSync(program, args, { encoding: "utf8" });
  if (status !== 0) throw new Error(`${program} failed:\n${stderr}`);
  return stdout;
}

/** @type {(command: Command) => Sample} */
function measure(command) {
  const start = performance.now();
  const stdout = outputOf(command);
  const seconds = (performance.now() - start) / 1000;
  const peaks = [...stdout.matchAll(/VmHWM:\s+(\d+) kB/g)].map(([, kiB]) => Number(kiB) / 1024);
  if (peaks.length !== ranks) throw new Error(`Not every rank gave its memory:\n${stdout}`);
  return { seconds, peakMiB: Math.max(...peaks) };
}

/**
 * The seconds from a crash to the restarted job's first barrier.
 * @type {() => number}
 */
function measureRestart() {
  const stdout = outputOf([...rankwiseRun, "--max-restarts", "3", path("launch/restart.js")]);
  /** @type {(line: RegExp) => number} */
  const timeIn = (line) => Number(defined(line.exec(stdout))[1]);
  return (timeIn(/back at (\d+)/) - timeIn(/crashed at (\d+)/)) / 1000;
}

/** @type {(times: number[]) => { seconds: number, range: string }} */
const summarize = (times) => ({
  seconds: median(times),
  range: `${Math.min(...times).toFixed(3)} to ${Math.max(...times).toFixed(3)}`,
});

/**
 * Prints a launcher's median time and largest peak, and returns them.
 * @type {(name: string, samples: Sample[]) => Sample}
 */
function report(name, samples) {
  const { seconds, range } = summarize(samples.map((sample) => sample.seconds));
  const peakMiB = Math.max(...samples.map((sample) => sample.peakMiB));
  console.log(
    `  ${name.padEnd(13)} ${seconds.toFixed(3)} s (${range}), ${peakMiB.toFixed(0)} MiB a rank`,
  );
  return { seconds, peakMiB };
}

// The two take turns, so that both see the same machine. The first round only warms the file cache.
const rounds = Array.from({ length: runs + 1 }, () => ({
  ours: measure([...rankwiseRun, path("launch/rank.js")]),
  theirs: measure([...torchrun, path("launch/rank.py")]),
})).slice(1);

console.log(`Launch, init, barrier and exit: ${ranks} ranks, the median of ${runs} runs`);
const ours = report(
  "rankwise run",
  rounds.map((round) => round.ours),
);
const theirs = report(
  "torchrun",
  rounds.map((round) => round.theirs),
);

const speedUp = theirs.seconds / ours.seconds;
console.log(
  `${speedUp.toFixed(1)} times quicker; target ${TARGET.speedUp}: ${statusOf(speedUp >= TARGET.speedUp)}`,
);
console.log(`Target of ${TARGET.peakMiB} MiB a rank: ${statusOf(ours.peakMiB <= TARGET.peakMiB)}`);

const restart = summarize(Array.from({ length: runs }, measureRestart));
console.log(
  `From a crash to the restarted job's first barrier: ${restart.seconds.toFixed(3)} s (${restart.range}); ` +
    `target ${TARGET.restartSeconds} s: ${statusOf(restart.seconds <= TARGET.restartSeconds)}`,
);
