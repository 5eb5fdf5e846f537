// Trains a digit classifier, data-parallel: rankwise run --nproc-per-node 2 examples/digits/main.ts
//   [--model mlp|cnn] [--backend wasm|node] [--epochs N] [--checkpoint-dir DIR]
// With --on-failure replace --max-restarts N, it goes on through N lost ranks.
import { averageMetrics, distributedSampler } from "@rankwise/autograd";
import {
  CheckpointError,
  distributedOptimizer,
  loadCheckpoint,
  saveCheckpoint,
} from "@rankwise/autograd/tfjs";
import { initProcessGroup } from "@rankwise/core";
import type { ProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import * as tf from "@tensorflow/tfjs";
import { loadDigits } from "./data.ts";
import { callSummary, lossCurve, showProgress } from "./display.ts";
import { readFlags } from "./flags.ts";
import { compileModel } from "./models.ts";
import { inEachGroup } from "./recovery.ts";

/** How long the end of the job waits for a replacement that is still starting. */
const REPLACEMENT_WAIT_MS = 10_000;

const { recipe, useBackend, epochs, folder } = readFlags();
await useBackend();
// What is slow comes before joining, so that a replacement does not keep the others waiting.
const { train, test } = loadDigits();
const model = compileModel(recipe);
const world = await initProcessGroup({ backend: glooTcp() });
const optimizer = distributedOptimizer(model.optimizer, world, { model });
let losses: number[] = [];
let fullSize = world.size;

const print = (group: ProcessGroup, line: string) => group.rank === 0 && console.log(line);
const ranks = ({ size }: ProcessGroup) => `${size} rank${size > 1 ? "s" : ""}`;

async function resume(group: ProcessGroup, from: string): Promise<void> {
  try {
    const saved = await loadCheckpoint(group, from, { model, optimizer });
    const metadata = saved as { epochsDone: number; losses: number[] };
    print(group, `Resuming from the checkpoint of epoch ${metadata.epochsDone}`);
    losses = metadata.losses;
  } catch (error) {
    if (!(error instanceof CheckpointError && error.code === "ERR_CHECKPOINT_MISSING")) throw error;
  }
}

/** Trains to the end, or until replacements make a larger group, which it returns. */
async function fit(group: ProcessGroup): Promise<ProcessGroup | null> {
  const { batchSize } = recipe;
  const sampler = distributedSampler(group, { length: train.length, batchSize, seed: 1 });
  const { steps } = sampler;
  // The optimizer's step count is the place in the data, after a regroup as after a load.
  for (let epoch = Math.floor(optimizer.iterations / steps) + 1; epoch <= epochs; epoch++) {
    const batches = sampler.batches(epoch);
    for (let step = optimizer.iterations % steps; step < steps; step++) {
      const grown = await group.grow();
      if (grown) return grown;
      optimizer.learningRate = recipe.learningRate(epoch - 1 + step / steps);
      const batch = train.take(batches[step], recipe.regularization(epoch));
      const results = await model.trainOnBatch(...batch).finally(() => tf.dispose(batch));
      const [ownLoss] = results as [loss: number, accuracy: number];
      const { loss } = averageMetrics(group, { loss: ownLoss }, { samples: batches[step].length });
      losses.push(loss);
      if (group.rank === 0)
        showProgress(`epoch ${epoch}/${epochs}`, step + 1, steps, `loss ${loss.toFixed(4)}`);
    }
    const metadata = { epochsDone: epoch, losses };
    if (folder) await saveCheckpoint(group, folder, { model, optimizer, metadata });
  }
  return group.size < fullSize ? group.grow({ timeoutMs: REPLACEMENT_WAIT_MS }) : null;
}

/** Each rank classifies its share of the test set. */
function testAccuracy(group: ProcessGroup): number {
  const { length } = test;
  const [share] = distributedSampler(group, { length, batchSize: length }).batches(0);
  const accuracy = tf.tidy(() => {
    const results = model.evaluate(...test.take(share), { batchSize: share.length });
    const [, metric] = results as [loss: tf.Scalar, accuracy: tf.Scalar];
    return metric.arraySync();
  });
  return averageMetrics(group, { accuracy }, { samples: share.length }).accuracy;
}

await inEachGroup(world, async (group) => {
  if (group.recovery) {
    await optimizer.regroup(group);
    [losses, fullSize] = await group.broadcastObject([losses, Math.max(fullSize, group.size)], 0);
  }
  print(group, `Training on ${train.length} digits with ${ranks(group)}`);
  if (folder && optimizer.iterations === 0) await resume(group, folder);
  const grown = await fit(group);
  if (grown) return grown;

  const percent = (100 * testAccuracy(group)).toFixed(1);
  print(group, lossCurve(losses));
  print(group, `Test accuracy: ${percent}% of ${test.length} digits, on ${ranks(group)}`);
  print(group, callSummary(group.details["gloo-tcp"]));
  return null;
});
