// Times a training step of one model on one rank, with the plain optimizer, and on several.
//
//   node tools/bench/training.js [--ranks 2] [--batch 4096] [--steps 5] [--runs 3]
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { spawn } from "@rankwise/launcher";
import { median } from "./statistics.js";

const TARGET = { ranks: 2, speedUp: 1.7 };
const DEFAULTS = { ranks: "2", batch: "4096", steps: "5", runs: "3" };

const { values } = parseArgs({
  options: Object.fromEntries(
    Object.entries(DEFAULTS).map(([name, value]) => [name, { type: "string", default: value }]),
  ),
});
const [ranks, batch, steps, runs] = Object.keys(DEFAULTS).map((name) => {
  if (/^[1-9]\d*$/.test(values[name])) return Number(values[name]);
  throw new Error(`--${name} takes a whole number above 0`);
});

const contenders = [
  { name: "1 rank, plain Adam", nprocs: 1, options: null },
  { name: `${ranks} ranks`, nprocs: ranks, options: {} },
  { name: `${ranks} ranks, shardState`, nprocs: ranks, options: { shardState: true } },
].map((contender) => ({ ...contender, times: [] }));

// They take turns, so that all see the same machine.
let parameters;
for (let run = 0; run < runs; run++) {
  for (const contender of contenders) {
    const { nprocs, options, times } = contender;
    const args = [{ batch, steps, options }];
    const [first] = await spawn(new URL("training/rank.js", import.meta.url), { nprocs, args });
    times.push(...first.times);
    contender.loss = first.loss;
    parameters = first.parameters;
  }
}

const [baseline, distributed] = contenders;
const speedUp = ({ times }) => median(baseline.times) / median(times);
console.log(
  `A step of ${parameters} parameters on ${batch} samples, tfjs on single-threaded wasm: ` +
    `the median of ${runs * steps}, on ${cpus().length} × ${cpus()[0].model}`,
);
for (const contender of contenders) {
  const { name, times, loss } = contender;
  const range = `${Math.min(...times).toFixed(0)} to ${Math.max(...times).toFixed(0)}`;
  console.log(
    `  ${name.padEnd(20)} ${median(times).toFixed(0)} ms (${range}), ` +
      `${speedUp(contender).toFixed(2)} times, last loss ${loss.toFixed(4)}`,
  );
  if (!(Math.abs(loss - baseline.loss) < 1e-3)) throw new Error(`${name} trained differently`);
}
if (ranks === TARGET.ranks) {
  console.log(
    `Target of ${TARGET.speedUp} times: ${speedUp(distributed) >= TARGET.speedUp ? "met" : "MISSED"}`,
  );
}
