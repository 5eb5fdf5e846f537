// Times launch, init, barrier and exit, and takes each rank's peak memory, beside torchrun and PyTorch.
// Then times a restart.
//
//   node tools/bench/launch.js [--ranks 2] [--runs 5]      (Linux only)
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { outsideProgram } from "rankwise-test-utils/outside";
import { median } from "./statistics.js";

const TARGET = { speedUp: 10, peakMiB: 80, restartSeconds: 1 };

const { values } = parseArgs({
  options: { ranks: { type: "string", default: "2" }, runs: { type: "string", default: "5" } },
});
const [ranks, runs] = [Number(values.ranks), Number(values.runs)];
if (![ranks, runs].every((count) => Number.isInteger(count) && count > 0)) {
  throw new Error("--ranks and --runs take whole numbers above 0");
}

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const flags = ["--standalone", "--nproc-per-node", `${ranks}`];
const rankwiseRun = [
  process.execPath,
  path("../../packages/launcher/bin/rankwise.js"),
  "run",
  ...flags,
];
const contenders = {
  "rankwise run": [...rankwiseRun, path("launch/rank.js")],
  torchrun: [outsideProgram("torchrun", "torch"), ...flags, path("launch/rank.py")],
};

function outputOf([program, ...args]) {
  const { status, stdout, stderr } = spawnSync(program, args, { encoding: "utf8" });
  if (status !== 0) throw new Error(`${program} failed:\n${stderr}`);
  return stdout;
}

function measure(command) {
  const start = performance.now();
  const stdout = outputOf(command);
  const seconds = (performance.now() - start) / 1000;
  const peaks = [...stdout.matchAll(/VmHWM:\s+(\d+) kB/g)].map(([, kiB]) => kiB / 1024);
  if (peaks.length !== ranks) throw new Error(`Not every rank gave its memory:\n${stdout}`);
  return { seconds, peakMiB: Math.max(...peaks) };
}

function measureRestart() {
  const stdout = outputOf([...rankwiseRun, "--max-restarts", "3", path("launch/restart.js")]);
  const [crashed, back] = [/crashed at (\d+)/, /back at (\d+)/].map((line) => line.exec(stdout)[1]);
  return { seconds: (back - crashed) / 1000 };
}

function summarize(samples) {
  const times = samples.map(({ seconds }) => seconds).sort((a, b) => a - b);
  return {
    seconds: median(times),
    range: `${times[0].toFixed(3)} to ${times.at(-1).toFixed(3)}`,
    peakMiB: Math.max(...samples.map(({ peakMiB }) => peakMiB)),
  };
}

// The two take turns, so that both see the same machine. The first round only warms the file cache.
const rounds = Array.from({ length: runs + 1 }, () => Object.values(contenders).map(measure)).slice(
  1,
);

console.log(`Launch, init, barrier and exit: ${ranks} ranks, the median of ${runs} runs`);
const [ours, theirs] = Object.keys(contenders).map((name, index) => {
  const { seconds, range, peakMiB } = summarize(rounds.map((round) => round[index]));
  console.log(
    `  ${name.padEnd(13)} ${seconds.toFixed(3)} s (${range}), ${peakMiB.toFixed(0)} MiB a rank`,
  );
  return { seconds, peakMiB };
});

const speedUp = theirs.seconds / ours.seconds;
const verdict = (isMet) => (isMet ? "met" : "MISSED");
console.log(
  `${speedUp.toFixed(1)} times quicker; target ${TARGET.speedUp}: ${verdict(speedUp >= TARGET.speedUp)}`,
);
console.log(`Target of ${TARGET.peakMiB} MiB a rank: ${verdict(ours.peakMiB <= TARGET.peakMiB)}`);

const restart = summarize(Array.from({ length: runs }, measureRestart));
console.log(
  `From a crash to the restarted job's first barrier: ${restart.seconds.toFixed(3)} s (${restart.range}); ` +
    `target ${TARGET.restartSeconds} s: ${verdict(restart.seconds <= TARGET.restartSeconds)}`,
);
