// Trains a character-level transformer with tensor, sequence, pipeline and data parallelism:
// rankwise run --nproc-per-node 4 examples/transformer/train.ts --model gpt --tp 2 --pp 2
import { CheckpointError } from "@rankwise/autograd/tfjs";
import { initProcessGroup } from "@rankwise/core";
import type { ProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { HELP, readOptions, UsageError } from "./options.ts";
import { sampleText } from "./sample.ts";
import { setUp, train } from "./training.ts";

const SAMPLE_LENGTH = 200;
const BAR_WIDTH = 40;

async function main(world: ProcessGroup): Promise<void> {
  const print = world.rank === 0 ? console.log : () => {};
  const options = readOptions(process.argv.slice(2), world.size);
  if (options.help) return print(HELP);
  const run = await setUp(world, options);
  if (options.json) {
    for await (const result of train(run)) print(JSON.stringify(result));
    return;
  }

  const { model, tp, pp, dp, steps } = options;
  print(`Training ${model} on ${run.text.ids.length} characters: tp ${tp}, pp ${pp}, dp ${dp}`);
  if (run.stepsDone > 0) print(`Resuming after step ${run.stepsDone}`);
  // A full bar is the loss of a uniform guess.
  const uniformLoss = Math.log(run.text.vocabularySize);
  for await (const { step, loss } of train(run)) {
    if (step > 1 && step < steps && step % Math.ceil(steps / 20) !== 0) continue;
    const bar = "█".repeat(Math.round(BAR_WIDTH * Math.min(1, loss / uniformLoss)));
    print(`step ${String(step).padStart(`${steps}`.length)}  loss ${loss.toFixed(4)}  ${bar}`);
  }
  if (model === "gpt" && run.mesh.dp.rank === 0) {
    print(`\nThe model continues the text:\n${sampleText(run, SAMPLE_LENGTH)}`);
  }
}

const world = await initProcessGroup({ backend: glooTcp() });
try {
  await main(world);
} catch (error) {
  if (!(error instanceof UsageError || error instanceof CheckpointError)) throw error;
  // All ranks have this error. The barrier below lets rank 0 say so before the launcher stops it.
  if (world.rank === 0) console.error(`error: ${error.message}`);
  process.exitCode = 2;
}
await world.barrier();
await world.close();
