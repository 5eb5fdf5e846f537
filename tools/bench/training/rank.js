// One TensorFlow.js rank of the training benchmark. It carries out a task that jobs.js describes.
import { averageMetrics, distributedSampler } from "@rankwise/autograd";
import { distributedOptimizer, patchWasmBackend } from "@rankwise/autograd/tfjs";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import * as tf from "@tensorflow/tfjs";
import "@tensorflow/tfjs-backend-wasm";
import { defined } from "../../narrow.js";

/** @import { ProcessGroup } from "@rankwise/core" */
/** @import { BackendName, Mode, Result, Task } from "./jobs.js" */
/** @import { Layer, Workload } from "./workloads.js" */

/** An outside program, which the type checker cannot resolve. */
const TFJS_NODE = "@tensorflow/tfjs-node";

/** @type {(backend: BackendName) => Promise<void>} */
async function useBackend(backend) {
  if (backend === "node") await import(TFJS_NODE);
  else patchWasmBackend();
  const name = backend === "node" ? "tensorflow" : "wasm";
  if (!(await tf.setBackend(name))) throw new Error(`The ${name} backend did not start`);
}

/** @type {(layer: Layer, seed: number) => tf.layers.Layer} */
function newLayer(layer, seed) {
  const kernelInitializer = tf.initializers.heNormal({ seed });
  switch (layer.type) {
    case "dense":
      return tf.layers.dense({ ...layer, kernelInitializer });
    case "conv2d":
      return tf.layers.conv2d({ ...layer, kernelInitializer });
    case "maxPooling2d":
      return tf.layers.maxPooling2d(layer);
    case "flatten":
      return tf.layers.flatten();
  }
}

/** @type {(workload: Workload) => tf.LayersModel} */
function newModel({ inputShape, layers, loss, learningRate }) {
  const model = tf.sequential({ layers: [tf.layers.inputLayer({ inputShape })] });
  layers.forEach((layer, index) => model.add(newLayer(layer, index + 1)));
  model.compile({ optimizer: tf.train.adam(learningRate), loss });
  return model;
}

/**
 * Some rows of a batch that is the same on any number of ranks.
 * @type {(workload: Workload, rows: Int32Array) => [tf.Tensor, tf.Tensor]}
 */
function inputsAndTargets({ batch, inputShape, layers, loss }, rows) {
  const xs = tf.randomUniform([batch, ...inputShape], -1, 1, "float32", 1).gather(rows);
  if (loss === "meanSquaredError") return [xs, xs];
  const classes = defined(layers.findLast((layer) => layer.type === "dense")).units;
  const labels = rows.map((row) => row % classes);
  return [xs, tf.oneHot(labels, classes).cast("float32")];
}

/**
 * @param {Workload} workload
 * @param {ProcessGroup} group
 * @param {Mode} mode
 * @returns {{ step: () => Promise<void>, result: () => Result }}
 */
function newTrainer(workload, group, mode) {
  const { batch, warmUpSteps } = workload;
  const model = newModel(workload);
  if (mode !== "plain") {
    distributedOptimizer(model.optimizer, group, { model, shardState: mode === "sharded" });
  }
  const [firstBatch] = distributedSampler(group, { length: batch, batchSize: batch }).batches(0);
  const rows = defined(firstBatch);
  const [xs, ys] = tf.tidy(() => inputsAndTargets(workload, rows));
  const isApart = mode === "plain" && group.size > 1;
  /** @type {number[]} */
  const times = [];
  let loss = NaN;
  return {
    async step() {
      const start = performance.now();
      loss = /** @type {number} */ (await model.trainOnBatch(xs, ys));
      if (isApart) group.barrierSync();
      times.push(performance.now() - start);
    },
    result: () => ({
      times: times.slice(warmUpSteps),
      loss: isApart ? undefined : averageMetrics(group, { loss }, { samples: rows.length }).loss,
      parameters: model.countParams(),
    }),
  };
}

/** @type {Task} */
const { backend, workload, setups } = JSON.parse(defined(process.argv[2]));
await useBackend(backend);
const world = await initProcessGroup({ backend: glooTcp() });
const alone = await world.newGroup([0]);

const trainers = setups.map(({ ranks, mode }) => {
  const group = ranks === 1 ? alone : world;
  return group && newTrainer(workload, group, mode);
});
// Every other turn goes backwards, so that no setup always finds the caches as another left them.
for (let turn = 0; turn < workload.warmUpSteps + workload.steps; turn++) {
  for (const trainer of turn % 2 === 0 ? trainers : trainers.toReversed()) {
    await world.barrier();
    await trainer?.step();
  }
}

const results = trainers.map((trainer) => trainer?.result());
if (world.rank === 0) console.log(JSON.stringify(results));
await world.close();
