// The models of the training benchmark, as data, so that TensorFlow.js and PyTorch build the same.

/**
 * @typedef {{ type: "dense", units: number, activation: "relu" | "linear" | "softmax" }
 *   | { type: "conv2d", filters: number, kernelSize: number, activation: "relu" }
 *   | { type: "maxPooling2d", poolSize: number }
 *   | { type: "flatten" }} Layer In the words of `tf.layers`.
 *
 * @typedef {object} Workload
 * @property {string} title
 * @property {number[]} inputShape With the channels last.
 * @property {Layer[]} layers
 * @property {"meanSquaredError" | "categoricalCrossentropy"} loss Of reproducing the input, or of
 *   classifying it.
 * @property {number} learningRate Adam's.
 * @property {number} batch The samples of a step, on all ranks together.
 * @property {number} warmUpSteps
 * @property {number} steps How many are timed in a round.
 * @property {boolean} shouldScale Whether the target for the speed-up applies.
 */

/** @type {(units: number, activation: "relu" | "linear" | "softmax") => Layer} */
const dense = (units, activation) => ({ type: "dense", units, activation });

/** @type {(filters: number) => Layer[]} */
const convolveAndPool = (filters) => [
  { type: "conv2d", filters, kernelSize: 3, activation: "relu" },
  { type: "maxPooling2d", poolSize: 2 },
];

const SCHEDULE = { learningRate: 1e-4, warmUpSteps: 2, steps: 4 };

/** @type {Record<"mlp" | "cnn" | "digits", Workload>} */
export const WORKLOADS = {
  mlp: {
    ...SCHEDULE,
    title: "MLP, 4 layers of 512",
    inputShape: [512],
    layers: [dense(512, "relu"), dense(512, "relu"), dense(512, "relu"), dense(512, "linear")],
    loss: "meanSquaredError",
    batch: 4096,
    shouldScale: true,
  },
  cnn: {
    ...SCHEDULE,
    title: "CNN, 32 and 64 filters",
    inputShape: [28, 28, 1],
    layers: [
      ...convolveAndPool(32),
      ...convolveAndPool(64),
      { type: "flatten" },
      dense(10, "softmax"),
    ],
    loss: "categoricalCrossentropy",
    batch: 256,
    shouldScale: true,
  },
  // The wrapper's cost grows with the parameters and not with the batch, so it shows most here.
  digits: {
    ...SCHEDULE,
    title: "MLP, 784-256-10",
    inputShape: [784],
    layers: [dense(256, "relu"), dense(10, "softmax")],
    loss: "categoricalCrossentropy",
    batch: 128,
    warmUpSteps: 20,
    steps: 50,
    shouldScale: false,
  },
};
