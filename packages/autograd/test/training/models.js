// Checks that the models and the ways of training that people have work as in one process.
import assert from "node:assert/strict";
import { distributedOptimizer } from "@rankwise/autograd/tfjs";
import * as tf from "@tensorflow/tfjs";
import { assertClose } from "../checks.js";
import { assertAsOneProcess, assertSameBits, makeModel, rows } from "./fixtures.js";

const { layers } = tf;
const stack = (...list) => tf.sequential({ layers: [...list, layers.dense({ units: 2 })] });

/** Each takes rows of four numbers from -1 to 1, or what `encode` makes of them. */
const MODELS = {
  "a model that starts with a model": { make: () => stack(stack(makeModel(0))) },
  "a functional model around a model": {
    make() {
      const inputs = tf.input({ shape: [4] });
      return tf.model({ inputs, outputs: makeModel(0).apply(inputs) });
    },
  },
  "two inputs through one shared layer": {
    make() {
      const inputs = [tf.input({ shape: [4] }), tf.input({ shape: [4] })];
      const shared = layers.dense({ units: 2 });
      return tf.model({ inputs, outputs: layers.add().apply(inputs.map((x) => shared.apply(x))) });
    },
    encode: (xs) => [xs, xs.square()],
  },
  "a masked embedding and an LSTM": {
    make: () =>
      stack(
        layers.embedding({ inputDim: 5, outputDim: 3, inputLength: 4, maskZero: true }),
        layers.lstm({ units: 2 }),
      ),
    encode: (xs) => xs.add(1).mul(2).round(),
  },
  "regularizers, constraints and layer normalization": {
    make: () =>
      stack(
        layers.dense({
          units: 8,
          inputShape: [4],
          kernelRegularizer: "l1l2",
          kernelConstraint: "maxNorm",
        }),
        layers.layerNormalization(),
      ),
  },
};

const SHARDS = [[0], [1, 2, 3, 4], [5, 6]];

export function modelChecks(world) {
  /** Has `run` train the model on this rank's shard, and a copy on all shards. Gives both results. */
  async function compare({ make, encode = (xs) => xs }, run, optimizer = () => tf.train.sgd(0.05)) {
    const [model, single] = [make(), make()];
    for (const each of [model, single]) {
      each.compile({ optimizer: optimizer(), loss: "meanSquaredError" });
      each.setWeights(
        each.getWeights().map((w, k) => tf.randomNormal(w.shape, 0, 0.5, "float32", k + 1)),
      );
    }
    distributedOptimizer(model.optimizer, world, { model, shardState: true });
    const on = (each, { xs, ys }) => run(each, encode(xs), ys);
    const results = [
      await on(model, rows(SHARDS[world.rank])),
      await on(single, rows(SHARDS.flat())),
    ];
    assertAsOneProcess(world, model, single);
    return results;
  }
  const fit = (options) => (model, xs, ys) =>
    model.fit(xs, ys, { epochs: 2, shuffle: false, verbose: 0, ...options?.(model.optimizer) });
  const plain = { make: () => makeModel(0) };

  return {
    ...Object.fromEntries(
      Object.entries(MODELS).map(([name, model]) => [name, () => compare(model, fit())]),
    ),
    ...Object.fromEntries(
      ["adagrad", "adadelta", "adamax"].map((name) => [
        name,
        () => compare(plain, fit(), () => tf.train[name](0.01)),
      ]),
    ),
    trainOnBatch: () => compare(plain, (model, xs, ys) => model.trainOnBatch(xs, ys)),
    fitDataset: () =>
      compare(plain, (model, xs, ys) =>
        model.fitDataset(tf.data.array([{ xs, ys }]).repeat(2), { epochs: 2, verbose: 0 }),
      ),
    async "early stopping, after the averaging, stops all ranks at once"() {
      const stopping = (optimizer) => ({
        epochs: 20,
        callbacks: [
          new tf.CustomCallback(optimizer.fitCallback?.() ?? {}),
          tf.callbacks.earlyStopping({ monitor: "loss", minDelta: 0.05 }),
        ],
      });
      const [{ history }, alone] = await compare(plain, fit(stopping));
      assertSameBits(world, history);
      assertClose(history.loss, alone.history.loss, 1e-5, "losses");
      assert.ok(
        history.loss.length > 2 && history.loss.length < 20,
        `${history.loss.length} epochs`,
      );
    },
  };
}
