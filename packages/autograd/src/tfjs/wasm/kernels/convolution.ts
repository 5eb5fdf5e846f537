// The gradients of a convolution in two or three dimensions. The input's is also the forward pass of
// a transposed convolution.
import * as tf from "@tensorflow/tfjs-core";
import { checkOutput, geometryOf, type WindowAttrs } from "../geometry.js";
import { allocate, copyOf, fill, indexOf } from "../heap.js";
import type { Kernel } from "../kernel.js";
import { COL2IM, OUTER_PRODUCTS } from "../simd/microkernels.js";
import { runTiled } from "../simd/tiling.js";
import { Windows } from "../windows.js";

export type InputGradient = Kernel<"dy" | "filter", WindowAttrs & { inputShape: number[] }>;
export type FilterGradient = Kernel<"x" | "dy", WindowAttrs & { filterShape: number[] }>;

/** Windows are unfolded into a matrix of about this size at a time. */
const UNFOLDED_FLOATS = 2 ** 17;

/** A matrix product gives each window's gradient, and col2im adds up where they overlap. */
export const convolutionInputGradient: InputGradient = ({ dy, filter }, attrs) => {
  const geometry = geometryOf(attrs.inputShape, filter.shape, attrs);
  const filters = filter.shape.at(-1)!;
  checkOutput(geometry, dy, filters);
  if (dy.size === 0 || filter.size === 0) return tf.zeros(attrs.inputShape);
  const windows = new Windows(geometry, { filterFloats: filter.size });
  const { start, taps, channels } = windows;
  const weights = tf.transpose(tf.reshape(filter, [-1, filters]));
  const step = Math.ceil(UNFOLDED_FLOATS / (filters + taps.length * channels));
  return windows.scatter((chunk) => {
    for (let done = 0; done < chunk.pixels; done += step) {
      const pixels = Math.min(step, chunk.pixels - done);
      tf.tidy(() => {
        const rows = copyOf(dy, (chunk.firstPixel + done) * filters, [pixels, filters]);
        const tiles = indexOf(tf.matMul(rows, weights));
        runTiled(COL2IM, { table: windows.table + done, start, taps, channels }, { pixels, tiles });
      });
    }
  });
};

/** The sum, over output pixels, of the outer product of a window and its pixel's gradient. */
export const convolutionFilterGradient: FilterGradient = ({ x, dy }, attrs) => {
  const geometry = geometryOf(x.shape, attrs.filterShape, attrs);
  const filters = attrs.filterShape.at(-1)!;
  checkOutput(geometry, dy, filters);
  const sums = fill(allocate(attrs.filterShape), 0);
  if (dy.size === 0 || sums.size === 0) return sums;
  const windows = new Windows(geometry, { filterFloats: sums.size });
  const { table, start, channels } = windows;
  // Each input channel under each tap has its own row of the filter.
  const taps = new Int32Array(windows.taps.length * channels).map(
    (_, row) => windows.taps[Math.floor(row / channels)]! + (row % channels),
  );
  const layout = { table, start, taps, channels: filters };
  for (const chunk of windows.chunks) {
    windows.load(x, chunk);
    const rows = indexOf(dy) + chunk.firstPixel * filters;
    runTiled(OUTER_PRODUCTS, layout, { pixels: chunk.pixels, rows, tiles: indexOf(sums) });
  }
  return sums;
};
