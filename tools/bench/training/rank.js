// One rank of the training benchmark: a perceptron whose step is almost all matrix products.
import { averageMetrics, distributedSampler } from "@rankwise/autograd";
import { distributedOptimizer, patchWasmBackend } from "@rankwise/autograd/tfjs";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import * as tf from "@tensorflow/tfjs";
import "@tensorflow/tfjs-backend-wasm";

const WIDTH = 512;
const LAYERS = 4;
const WARM_UP_STEPS = 2;

function newModel() {
  const layers = Array.from({ length: LAYERS }, (_, index) =>
    tf.layers.dense({
      inputShape: [WIDTH],
      units: WIDTH,
      activation: index < LAYERS - 1 ? "relu" : "linear",
      kernelInitializer: tf.initializers.heNormal({ seed: index + 1 }),
    }),
  );
  return tf.sequential({ layers });
}

export default async function measure(_, { batch, steps, options }) {
  await tf.setBackend("wasm");
  patchWasmBackend();
  const world = await initProcessGroup({ backend: glooTcp() });
  const model = newModel();
  model.compile({ optimizer: tf.train.adam(1e-4), loss: "meanSquaredError" });
  if (options) distributedOptimizer(model.optimizer, world, { model, ...options });

  const [own] = distributedSampler(world, { length: batch, batchSize: batch }).batches(0);
  const xs = tf.tidy(() => tf.randomUniform([batch, WIDTH], -1, 1, "float32", 1).gather(own));
  const times = [];
  let loss;
  for (let step = -WARM_UP_STEPS; step < steps; step++) {
    const start = performance.now();
    loss = await model.trainOnBatch(xs, xs);
    if (step >= 0) times.push(performance.now() - start);
  }
  const metrics = averageMetrics(world, { loss }, { samples: own.length });
  await world.close();
  return { times, loss: metrics.loss, parameters: model.countParams() };
}
