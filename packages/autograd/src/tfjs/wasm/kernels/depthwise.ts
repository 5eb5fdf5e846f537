// The gradients of a depthwise convolution. One with a depth multiplier of m is m plain ones, whose
// filters and outputs are interleaved.
import * as tf from "@tensorflow/tfjs-core";
import { checkOutput, geometryOf } from "../geometry.js";
import { allocate, fill, indexOf } from "../heap.js";
import { CHANNEL_PRODUCTS, SCATTER_PRODUCTS, type Microkernel } from "../simd/microkernels.js";
import { runTiled } from "../simd/tiling.js";
import { Windows, type Chunk } from "../windows.js";
import type { FilterGradient, InputGradient } from "./convolution.js";

/** The values of `x`, with those of each of the interleaved convolutions together. */
const deinterleave = (x: tf.Tensor, multiplier: number): tf.Tensor =>
  multiplier === 1 ? x : tf.transpose(tf.reshape(x, [-1, multiplier]));

/** Runs a microkernel on a chunk, for each convolution of the deinterleaved `dy` and `filter`. */
const eachConvolution =
  (microkernel: Microkernel, windows: Windows, dy: tf.Tensor, filter: tf.Tensor) =>
  ({ firstPixel, pixels }: Chunk): void => {
    const multiplier = filter.size / (windows.taps.length * windows.channels);
    for (let i = 0; i < multiplier; i++) {
      const rows = indexOf(dy) + i * (dy.size / multiplier) + firstPixel * windows.channels;
      const tiles = indexOf(filter) + i * (filter.size / multiplier);
      runTiled(microkernel, windows, { pixels, rows, tiles });
    }
  };

export const depthwiseInputGradient: InputGradient = ({ dy, filter }, attrs) => {
  const geometry = geometryOf(attrs.inputShape, filter.shape, attrs);
  const multiplier = filter.shape[3]!;
  checkOutput(geometry, dy, attrs.inputShape[3]! * multiplier);
  if (dy.size === 0) return tf.zeros(attrs.inputShape);
  const windows = new Windows(geometry);
  const [rows, weights] = [deinterleave(dy, multiplier), deinterleave(filter, multiplier)];
  return windows.scatter(eachConvolution(SCATTER_PRODUCTS, windows, rows, weights));
};

export const depthwiseFilterGradient: FilterGradient = ({ x, dy }, attrs) => {
  const geometry = geometryOf(x.shape, attrs.filterShape, attrs);
  const multiplier = attrs.filterShape[3]!;
  checkOutput(geometry, dy, x.shape[3]! * multiplier);
  if (dy.size === 0) return tf.zeros(attrs.filterShape);
  const windows = new Windows(geometry);
  const sums = fill(allocate([multiplier, windows.taps.length * windows.channels]), 0);
  const addProducts = eachConvolution(
    CHANNEL_PRODUCTS,
    windows,
    deinterleave(dy, multiplier),
    sums,
  );
  for (const chunk of windows.chunks) {
    windows.load(x, chunk);
    addProducts(chunk);
  }
  return tf.reshape(tf.transpose(sums), attrs.filterShape);
};
