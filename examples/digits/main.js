// Trains a digit classifier, data-parallel: rankwise run --nproc-per-node 2 examples/digits/main.js
import { parseArgs } from "node:util";
import { averageMetrics, distributedSampler } from "@rankwise/autograd";
import { distributedOptimizer, patchWasmBackend } from "@rankwise/autograd/tfjs";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import * as tf from "@tensorflow/tfjs";
import "@tensorflow/tfjs-backend-wasm";
import { readCheckpoint, saveCheckpoint } from "./checkpoint.js";
import { CLASSES, PIXELS, loadDigits } from "./data.js";
import { callSummary, lossCurve, showProgress } from "./display.js";

const BATCH_SIZE = 128;

function readFlags() {
  const { values } = parseArgs({
    options: { epochs: { type: "string", default: "5" }, "checkpoint-dir": { type: "string" } },
  });
  if (!/^[1-9]\d*$/.test(values.epochs)) {
    throw new RangeError(`--epochs must be a whole number above 0, but is "${values.epochs}"`);
  }
  // The launcher's scratch folder outlives restarts, but not the job.
  const folder = values["checkpoint-dir"] ?? process.env.RANKWISE_SCRATCH_DIR;
  return { epochs: Number(values.epochs), folder };
}

function newModel() {
  const dense = (seed, options) =>
    tf.layers.dense({ kernelInitializer: tf.initializers.heNormal({ seed }), ...options });
  const model = tf.sequential({
    layers: [
      dense(1, { inputShape: [PIXELS], units: 256, activation: "relu" }),
      dense(2, { units: CLASSES, activation: "softmax" }),
    ],
  });
  model.compile({
    optimizer: tf.train.adam(0.003),
    loss: "categoricalCrossentropy",
    metrics: ["accuracy"],
  });
  model.setUserDefinedMetadata({ epochsDone: 0, losses: [] });
  return model;
}

/** Only rank 0 needs to see the folder. */
async function resumeOrStart(world, folder) {
  const own = world.rank === 0 && folder ? await readCheckpoint(folder) : null;
  const checkpoint = await world.broadcastObject(own, 0);
  return checkpoint ? tf.loadLayersModel(tf.io.fromMemory(checkpoint)) : newModel();
}

/** Each rank classifies its share of the test set. */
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

const { epochs, folder } = readFlags();
await tf.setBackend("wasm");
patchWasmBackend();
const world = await initProcessGroup({ backend: glooTcp() });
const isFirst = world.rank === 0;
const say = (line) => isFirst && console.log(line);

const { train, test } = loadDigits();
const model = await resumeOrStart(world, folder);
distributedOptimizer(model.optimizer, world, { model });
const sampler = distributedSampler(world, { length: train.length, batchSize: BATCH_SIZE, seed: 1 });
const { epochsDone, losses } = model.getUserDefinedMetadata();

say(`Training on ${train.length} digits with ${world.size} rank${world.size > 1 ? "s" : ""}`);
if (epochsDone > 0) say(`Resuming from the checkpoint of epoch ${epochsDone}`);
for (let epoch = epochsDone + 1; epoch <= epochs; epoch++) {
  for (const [step, indices] of sampler.batches(epoch).entries()) {
    const batch = train.take(indices);
    const [ownLoss] = await model.trainOnBatch(...batch);
    tf.dispose(batch);
    const { loss } = averageMetrics(world, { loss: ownLoss }, { samples: indices.length });
    losses.push(loss);
    if (isFirst)
      showProgress(`epoch ${epoch}/${epochs}`, step + 1, sampler.steps, `loss ${loss.toFixed(4)}`);
  }
  model.setUserDefinedMetadata({ epochsDone: epoch, losses });
  if (isFirst && folder) await saveCheckpoint(model, folder, epoch);
}

say(lossCurve(losses));
say(
  `Test accuracy: ${(100 * testAccuracy(world, model, test)).toFixed(1)}% of ${test.length} digits`,
);
say(callSummary(world.details["gloo-tcp"]));
await world.close();
