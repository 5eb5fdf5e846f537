// Times convolutions on TensorFlow.js's wasm backend: the forward pass alone, and with both gradients.
//
//   node tools/bench/convolutions.js [--runs 20]
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { patchWasmBackend } from "@rankwise/autograd/tfjs";
import * as tf from "@tensorflow/tfjs";
import "@tensorflow/tfjs-backend-wasm";
import { statusOf } from "./status.js";

/** A step may cost this many forward passes. */
const TARGET = 4;
/** The first runs compile code and grow the heap. */
const WARM_UP_RUNS = 3;

/**
 * @typedef {object} Case
 * @property {string} name
 * @property {number[][]} shapes The input's shape, then each filter's.
 * @property {Forward} forward
 */
/**
 * @typedef {tf.Tensor<never>} Operand A tensor whose rank is known only from the case's `shapes`, so
 *   every convolution accepts it.
 */
/** @typedef {(x: Operand, filter: Operand, pointwiseFilter: Operand) => tf.Tensor} Forward */

/** @type {Case[]} */
const CASES = [
  {
    name: "conv1d",
    shapes: [
      [32, 128, 64],
      [5, 64, 64],
    ],
    forward: (x, w) => tf.conv1d(x, w, 1, "same"),
  },
  {
    name: "conv1d, dilated",
    shapes: [
      [32, 128, 64],
      [3, 64, 64],
    ],
    forward: (x, w) => tf.conv1d(x, w, 1, "same", "NWC", 4),
  },
  {
    name: "conv2d",
    shapes: [
      [32, 14, 14, 32],
      [3, 3, 32, 64],
    ],
    forward: (x, w) => tf.conv2d(x, w, 1, "same"),
  },
  {
    name: "conv2d, 1 channel",
    shapes: [
      [32, 28, 28, 1],
      [3, 3, 1, 32],
    ],
    forward: (x, w) => tf.conv2d(x, w, 1, "valid"),
  },
  {
    name: "conv2d, 3 channels",
    shapes: [
      [32, 32, 32, 3],
      [5, 5, 3, 16],
    ],
    forward: (x, w) => tf.conv2d(x, w, 1, "same"),
  },
  {
    name: "conv2d, 256 channels",
    shapes: [
      [32, 4, 4, 256],
      [3, 3, 256, 256],
    ],
    forward: (x, w) => tf.conv2d(x, w, 1, "same"),
  },
  {
    name: "conv2d, stride 2",
    shapes: [
      [32, 28, 28, 32],
      [3, 3, 32, 64],
    ],
    forward: (x, w) => tf.conv2d(x, w, 2, "same"),
  },
  {
    name: "conv2d, dilated",
    shapes: [
      [32, 14, 14, 32],
      [3, 3, 32, 32],
    ],
    forward: (x, w) => tf.conv2d(x, w, 1, "same", "NHWC", 2),
  },
  {
    name: "depthwise",
    shapes: [
      [32, 28, 28, 32],
      [3, 3, 32, 1],
    ],
    forward: (x, w) => tf.depthwiseConv2d(x, w, 1, "same"),
  },
  {
    name: "depthwise, stride 2",
    shapes: [
      [32, 28, 28, 64],
      [3, 3, 64, 1],
    ],
    forward: (x, w) => tf.depthwiseConv2d(x, w, 2, "same"),
  },
  {
    name: "depthwise, multiplier 2",
    shapes: [
      [32, 14, 14, 32],
      [3, 3, 32, 2],
    ],
    forward: (x, w) => tf.depthwiseConv2d(x, w, 1, "same"),
  },
  {
    name: "separable",
    shapes: [
      [32, 28, 28, 32],
      [3, 3, 32, 1],
      [1, 1, 32, 64],
    ],
    forward: (x, depthwise, pointwise) => tf.separableConv2d(x, depthwise, pointwise, 1, "same"),
  },
  {
    name: "transposed, stride 2",
    shapes: [
      [32, 14, 14, 64],
      [3, 3, 32, 64],
    ],
    forward: (x, w) => tf.conv2dTranspose(x, w, [32, 28, 28, 32], 2, "same"),
  },
];

/**
 * The processor time that `f` takes, which other processes disturb less than the clock's.
 * @param {() => unknown} f
 * @returns {number} Milliseconds.
 */
function timeOf(f) {
  const before = process.cpuUsage();
  tf.tidy(() => void f());
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

/**
 * The least time of a forward pass and of a step. They take turns, so that both see the same machine.
 * @param {Case} convolution
 * @param {number} runs
 * @returns {{ forwardMs: number, stepMs: number }}
 */
function measure(convolution, runs) {
  const forward = /** @type {(...operands: tf.Tensor[]) => tf.Tensor} */ (convolution.forward);
  return tf.tidy(() => {
    const operands = convolution.shapes.map((shape) => tf.randomUniform(shape, -1, 1));
    const dy = tf.randomUniform(forward(...operands).shape, -1, 1);
    const times = Array.from({ length: WARM_UP_RUNS + runs }, () => ({
      forward: timeOf(() => forward(...operands)),
      step: timeOf(() => tf.grads(forward)(operands, dy)),
    })).slice(WARM_UP_RUNS);
    return {
      forwardMs: Math.min(...times.map((time) => time.forward)),
      stepMs: Math.min(...times.map((time) => time.step)),
    };
  });
}

const { values } = parseArgs({ options: { runs: { type: "string", default: "20" } } });
if (!/^[1-9]\d*$/.test(values.runs)) throw new Error("--runs takes a whole number above 0");

patchWasmBackend();
await tf.setBackend("wasm");
console.log(
  `A forward pass, and a step with both gradients, tfjs on single-threaded wasm: ` +
    `the least of ${values.runs}, on ${cpus()[0]?.model}`,
);
for (const convolution of CASES) {
  const { forwardMs, stepMs } = measure(convolution, Number(values.runs));
  const ratio = stepMs / forwardMs;
  const shapes = convolution.shapes.map((shape) => shape.join("×")).join(", ");
  console.log(
    `  ${convolution.name.padEnd(24)} ${shapes.padEnd(34)} ${forwardMs.toFixed(2).padStart(6)} ms ` +
      `${stepMs.toFixed(2).padStart(7)} ms  ${ratio.toFixed(2)} times, ` +
      `target of ${TARGET} ${statusOf(ratio <= TARGET)}`,
  );
}
