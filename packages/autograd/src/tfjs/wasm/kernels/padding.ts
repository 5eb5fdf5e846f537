import * as tf from "@tensorflow/tfjs-core";
import { extentOf, geometryOf, type WindowAttrs } from "../geometry.js";
import type { Kernel } from "../kernel.js";

export type Convolution = Kernel<"x" | "filter", WindowAttrs>;

/**
 * Spells out the padding of a 2D convolution. Left to work it out, XNNPACK places the windows wrongly
 * when "same" has a stride above the filter's size, and misses those that rounding up adds.
 */
export const paddingExplicitly =
  (convolve: Convolution): Convolution =>
  (inputs, attrs) => {
    if (attrs.pad === "valid" || attrs.dataFormat === "NCHW") return convolve(inputs, attrs);
    const { axes, outputSize } = geometryOf(inputs.x.shape, inputs.filter.shape, attrs);
    const margins = axes.map((axis) => [
      axis.before,
      Math.max(0, extentOf(axis) - axis.before - axis.input),
    ]);
    const pad = [[0, 0], ...margins, [0, 0]];
    const y = convolve(inputs, { ...attrs, pad, dimRoundingMode: undefined });
    // With a number for `pad`, TensorFlow.js drops windows if the filter is taller than it is wide.
    const isExact = tf.util.arraysEqual(y.shape.slice(1, -1), outputSize);
    return isExact ? y : tf.slice(y, 0, [-1, ...outputSize, -1]);
  };
