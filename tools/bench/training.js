// Times a training step on one rank and on several, in TensorFlow.js and in PyTorch.
//
//   node tools/bench/training.js [--model mlp,cnn,digits] [--backend wasm,node,torch]
//                                [--ranks 2] [--runs 2] [--batch N] [--steps N] [--warm-up N]
import { defined } from "../narrow.js";
import { describeMachine } from "./machine.js";
import { recordTable } from "./markdown.js";
import { readFlags } from "./training/flags.js";
import { measure } from "./training/jobs.js";
import { assertSameTraining, targetRows, timeRows } from "./training/report.js";

const { workloads, ...options } = readFlags();
console.log(`# Training\n\nOne thread a rank, on ${describeMachine()}.`);

const targets = [];
for (const workload of workloads) {
  const measurements = await measure(workload, options);
  assertSameTraining(measurements);
  const { parameters, times } = defined(measurements[0]);
  console.log(`\n## ${workload.title}\n`);
  console.log(
    `${parameters} parameters, batch ${workload.batch}, median of ${times.length} steps.\n`,
  );
  console.log(recordTable(timeRows(measurements)));
  targets.push(...targetRows(workload, measurements));
}
if (targets.length > 0) console.log(`\n## Targets\n\n${recordTable(targets)}`);
