// Trains a digit classifier, data-parallel: rankwise run --nproc-per-node 2 examples/digits/main.ts
//   [--model mlp|cnn] [--backend wasm|node] [--epochs N] [--checkpoint-dir DIR]
import { parseArgs } from "node:util";
import { averageMetrics, distributedSampler } from "@rankwise/autograd";
import {
  CheckpointError,
  distributedOptimizer,
  loadCheckpoint,
  saveCheckpoint,
} from "@rankwise/autograd/tfjs";
import type { CheckpointOptions } from "@rankwise/autograd/tfjs";
import { initProcessGroup } from "@rankwise/core";
import type { ProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import * as tf from "@tensorflow/tfjs";
import { BACKENDS } from "./backends.ts";
import { loadDigits } from "./data.ts";
import type { DataSet } from "./data.ts";
import { callSummary, lossCurve, showProgress } from "./display.ts";
import { RECIPES, compileModel } from "./models.ts";
import type { Recipe } from "./models.ts";

interface Flags {
  recipe: Recipe;
  useBackend: () => Promise<void>;
  epochs: number;
  /** Where checkpoints go. Without it, none is saved. */
  folder: string | undefined;
}

/** A checkpoint's metadata. */
interface Progress {
  epochsDone: number;
  losses: number[];
}

function choose<T>(flag: string, name: string, choices: Record<string, T>): T {
  if (Object.hasOwn(choices, name)) return choices[name];
  throw new RangeError(`--${flag} must be ${Object.keys(choices).join(" or ")}, but is "${name}"`);
}

function readFlags(): Flags {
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

async function resumeOrStart(
  world: ProcessGroup,
  folder: string | undefined,
  state: CheckpointOptions,
): Promise<Progress> {
  const start: Progress = { epochsDone: 0, losses: [] };
  if (!folder) return start;
  try {
    return (await loadCheckpoint(world, folder, state)) as Progress;
  } catch (error) {
    if (error instanceof CheckpointError && error.code === "ERR_CHECKPOINT_MISSING") return start;
    throw error;
  }
}

/** Each rank classifies its share of the test set. */
function testAccuracy(world: ProcessGroup, model: tf.LayersModel, test: DataSet): number {
  const [share] = distributedSampler(world, {
    length: test.length,
    batchSize: test.length,
  }).batches(0);
  const accuracy = tf.tidy(() => {
    const results = model.evaluate(...test.take(share), { batchSize: share.length });
    const [, metric] = results as [loss: tf.Scalar, accuracy: tf.Scalar];
    return metric.arraySync();
  });
  return averageMetrics(world, { accuracy }, { samples: share.length }).accuracy;
}

const { recipe, useBackend, epochs, folder } = readFlags();
await useBackend();
const world = await initProcessGroup({ backend: glooTcp() });
const isRankZero = world.rank === 0;
const print = (line: string) => isRankZero && console.log(line);

const { train, test } = loadDigits();
const model = compileModel(recipe);
const optimizer = distributedOptimizer(model.optimizer, world, { model });
const { batchSize } = recipe;
const sampler = distributedSampler(world, { length: train.length, batchSize, seed: 1 });
const { epochsDone, losses } = await resumeOrStart(world, folder, { model, optimizer });

print(`Training on ${train.length} digits with ${world.size} rank${world.size > 1 ? "s" : ""}`);
if (epochsDone > 0) print(`Resuming from the checkpoint of epoch ${epochsDone}`);
for (let epoch = epochsDone + 1; epoch <= epochs; epoch++) {
  for (const [step, indices] of sampler.batches(epoch).entries()) {
    optimizer.learningRate = recipe.learningRate(epoch - 1 + step / sampler.steps);
    const batch = train.take(indices, recipe.regularization(epoch));
    const [ownLoss] = (await model.trainOnBatch(...batch)) as [loss: number, accuracy: number];
    tf.dispose(batch);
    const { loss } = averageMetrics(world, { loss: ownLoss }, { samples: indices.length });
    losses.push(loss);
    if (isRankZero)
      showProgress(`epoch ${epoch}/${epochs}`, step + 1, sampler.steps, `loss ${loss.toFixed(4)}`);
  }
  const metadata: Progress = { epochsDone: epoch, losses };
  if (folder) await saveCheckpoint(world, folder, { model, optimizer, metadata });
}

print(lossCurve(losses));
print(
  `Test accuracy: ${(100 * testAccuracy(world, model, test)).toFixed(1)}% of ${test.length} digits`,
);
print(callSummary(world.details["gloo-tcp"]));
await world.close();
