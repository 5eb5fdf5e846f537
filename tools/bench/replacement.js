// What losing and replacing ranks costs: the digits example with a rank killed every few seconds, the
// time until a replacement is at work, and a grow() with nobody waiting.
//
//   node tools/bench/replacement.js [--ranks 3] [--every 5] [--model mlp] [--epochs 40] [--kills 20]
import { parseArgs } from "node:util";
import { defined } from "../narrow.js";
import { describeMachine } from "./machine.js";
import { recordTable } from "./markdown.js";
import { runBareJob, trainDigits } from "./replacement/jobs.js";
import { figure, median } from "./statistics.js";
import { statusOf } from "./status.js";

const TARGET = { replacementSeconds: 1, collectivesPerGrow: 2 };

const { values } = parseArgs({
  options: {
    ranks: { type: "string", default: "3" },
    every: { type: "string", default: "5" },
    model: { type: "string", default: "mlp" },
    epochs: { type: "string", default: "40" },
    kills: { type: "string", default: "20" },
  },
});

/** @type {(flag: keyof typeof values, least: number) => number} */
function count(flag, least) {
  const value = Number(values[flag]);
  if (Number.isInteger(value) && value >= least) return value;
  throw new Error(`--${flag} takes a whole number of at least ${least}, not "${values[flag]}"`);
}
const [ranks, every, kills] = [count("ranks", 2), count("every", 1), count("kills", 1)];
const args = ["--model", values.model, "--epochs", `${count("epochs", 1)}`];

/** @type {(seconds: number[]) => string} */
const spread = (seconds) =>
  seconds.length === 0
    ? "none"
    : `${figure(median(seconds))} s (worst ${figure(Math.max(...seconds))} s, of ${seconds.length})`;

console.log(`${ranks} ranks on ${describeMachine()}\n`);

const { delays, allReduceMicros, growMicros } = await runBareJob(ranks, kills);
console.log(
  `From a kill to the replacement's first collective: ${spread(delays)}; ` +
    `target ${TARGET.replacementSeconds} s: ${statusOf(Math.max(...delays) <= TARGET.replacementSeconds)}`,
);
const ratio = growMicros / allReduceMicros;
console.log(
  `An empty grow(): ${figure(growMicros)} µs, or ${figure(ratio)} awaited allReduces of 8 bytes ` +
    `(${figure(allReduceMicros)} µs); target ${TARGET.collectivesPerGrow}: ${statusOf(ratio <= TARGET.collectivesPerGrow)}\n`,
);

const runs = {
  Unbroken: await trainDigits(ranks, args),
  [`A kill every ${every} s`]: await trainDigits(ranks, args, every),
};
const rows = Object.entries(runs).map(([name, run]) => ({
  [`Digits, ${args.join(" ")}`]: name,
  Kills: `${run.kills}`,
  "Ranks at the end": `${run.finalSize}`,
  Accuracy: `${run.accuracy}%`,
  Seconds: figure(run.seconds),
  "Speed kept": `${((100 * defined(runs.Unbroken).seconds) / run.seconds).toFixed(0)}%`,
  "From a kill until the replacement has the weights": spread(run.delays),
}));
console.log(recordTable(rows));
