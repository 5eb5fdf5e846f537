// Trains a digit classifier, data-parallel: rankwise run --nproc-per-node 2 examples/digits/main.ts
//   [--model mlp|cnn] [--backend wasm|node] [--epochs N] [--checkpoint-dir DIR]
import { parseArgs } from "node:util";
import { averageMetrics, distributedSampler } from "@rankwise/autograd";
import { distributedOptimizer, loadCheckpoint, saveCheckpoint } from "@rankwise/autograd/tfjs";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import * as tf from "@tensorflow/tfjs";
import { BACKENDS } from "./backends.ts";
import { loadDigits } from "./data.ts";
import { callSummary, lossCurve, showProgress } from "./display.ts";
import { RECIPES, compileModel } from "./models.ts";

/** @import { CheckpointOptions } from "@rankwise/autograd/tfjs" */
/** @import { ProcessGroup } from "@rankwise/core" */
/** @import { Recipe } from "./models.ts" */

/** @type {<T>(flag: string, name: string, choices: Record<string, T>) => T} */
function choose(flag, name, choices) {
  if (Object.hasOwn(choices, name)) return choices[name];
  throw new RangeError(`--${flag} must be ${Object.keys(choices).join(" or ")}, but is "${name}"`);
}

/** @returns {{ recipe: Recipe, useBackend: () => Promise<void>, epochs: number, folder?: string }} */
function readFlags() {
  const { values } = parseArgs({
    options: {
      model: { type: "string", default: "mlp" },
      backend: { type: "string", default: "wasm" },
      epochs: { type: "string" },
      "checkpoint-dir": { type: "string" },
    },
  });
  const recipe = choose("model", values.model, RECIPES);
  const useBackend = choose("backend", values.backend, BACKENDS);
  const epochs = values.epochs ?? `${recipe.epochs}`;
  if (!/^[1-9]\d*$/.test(epochs)) {
    throw new RangeError(`--epochs must be a whole number above 0, but is "${epochs}"`);
  }
  // The launcher's scratch folder outlives restarts, but not the job, and other hosts cannot see it.
  const { RANKWISE_SCRATCH_DIR, LOCAL_WORLD_SIZE, WORLD_SIZE } = process.env;
  const scratch = LOCAL_WORLD_SIZE === WORLD_SIZE ? RANKWISE_SCRATCH_DIR : undefined;
  const folder = values["checkpoint-dir"] ?? scratch;
  return { recipe, useBackend, epochs: Number(epochs), folder };
}

/**
 * @param {ProcessGroup} world
 * @param {string | undefined} folder
 * @param {CheckpointOptions} state
 * @returns {Promise<{ epochsDone: number, losses: number[] }>}
 */
async function resumeOrStart(world, folder, state) {
  const start = { epochsDone: 0, losses: [] };
  if (!folder) return start;
  return loadCheckpoint(world, folder, state).catch((error) => {
    if (error.code === "ERR_CHECKPOINT_MISSING") return start;
    throw error;
  });
}

/**
 * Each rank classifies its share of the test set.
 * @type {(world: ProcessGroup, model: tf.LayersModel, test: ReturnType<typeof loadDigits>["test"]) => number}
 */
function testAccuracy(world, model, test) {
  const [share] = distributedSampler(world, {
    length: test.length,
    batchSize: test.length,
  }).batches(0);
  const accuracy = tf.tidy(() =>
    model.evaluate(...test.take(share), { batchSize: share.length })[1].arraySync(),
  );
  return averageMetrics(world, { accuracy }, { samples: share.length }).accuracy;
}

const { recipe, useBackend, epochs, folder } = readFlags();
await useBackend();
const world = await initProcessGroup({ backend: glooTcp() });
const isFirst = world.rank === 0;
const say = (line) => isFirst && console.log(line);

const { train, test } = loadDigits();
const model = compileModel(recipe);
const optimizer = distributedOptimizer(model.optimizer, world, { model });
const { batchSize } = recipe;
const sampler = distributedSampler(world, { length: train.length, batchSize, seed: 1 });
const { epochsDone, losses } = await resumeOrStart(world, folder, { model, optimizer });

say(`Training on ${train.length} digits with ${world.size} rank${world.size > 1 ? "s" : ""}`);
if (epochsDone > 0) say(`Resuming from the checkpoint of epoch ${epochsDone}`);
for (let epoch = epochsDone + 1; epoch <= epochs; epoch++) {
  for (const [step, indices] of sampler.batches(epoch).entries()) {
    optimizer.learningRate = recipe.learningRate(epoch - 1 + step / sampler.steps);
    const batch = train.take(indices, recipe.regularization(epoch));
    const [ownLoss] = await model.trainOnBatch(...batch);
    tf.dispose(batch);
    const { loss } = averageMetrics(world, { loss: ownLoss }, { samples: indices.length });
    losses.push(loss);
    if (isFirst)
      showProgress(`epoch ${epoch}/${epochs}`, step + 1, sampler.steps, `loss ${loss.toFixed(4)}`);
  }
  const metadata = { epochsDone: epoch, losses };
  if (folder) await saveCheckpoint(world, folder, { model, optimizer, metadata });
}

say(lossCurve(losses));
say(
  `Test accuracy: ${(100 * testAccuracy(world, model, test)).toFixed(1)}% of ${test.length} digits`,
);
say(callSummary(world.details["gloo-tcp"]));
await world.close();
