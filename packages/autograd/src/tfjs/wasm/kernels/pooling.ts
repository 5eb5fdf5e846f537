// Pooling in two or three dimensions, where the stock kernels are slow or wrong.
import * as tf from "@tensorflow/tfjs-core";
import { checkOutput, geometryOf, type Axis, type PerAxis, type WindowAttrs } from "../geometry.js";
import { allocate, floats, indexOf, tableOf } from "../heap.js";
import type { Kernel } from "../kernel.js";
import { SCATTER_PRODUCTS } from "../simd/microkernels.js";
import { runTiled } from "../simd/tiling.js";
import { unpool } from "../simd/unpool.js";
import { Windows } from "../windows.js";

type Pooling<Input extends string> = Kernel<Input, WindowAttrs & { filterSize: PerAxis }>;

/** For 3D, where the stock kernel never gives a negative maximum. */
export const maxPool: Pooling<"x"> = ({ x }, attrs) => {
  const geometry = geometryOf(x.shape, attrs.filterSize, attrs);
  const y = allocate([x.shape[0]!, ...geometry.outputSize, x.shape.at(-1)!]);
  if (y.size === 0) return y;
  const windows = new Windows(geometry, { padding: -Infinity });
  const { start, origins, taps, channels } = windows;
  let next = indexOf(y);
  for (const chunk of windows.chunks) {
    windows.load(x, chunk);
    const heap = floats();
    for (const origin of origins.subarray(0, chunk.pixels)) {
      for (let at = start + origin, end = at + channels; at < end; at++) {
        let maximum = -Infinity;
        for (let i = 0; i < taps.length; i++) maximum = Math.max(maximum, heap[at + taps[i]!]!);
        heap[next++] = maximum;
      }
    }
  }
  return y;
};

/** Of equal maxima, the first takes the gradient. */
export const maxPoolGradient: Pooling<"dy" | "input" | "output"> = (
  { dy, input, output },
  attrs,
) => {
  if (dy.size === 0) return tf.zeros(input.shape);
  const geometry = geometryOf(input.shape, attrs.filterSize, attrs);
  checkOutput(geometry, dy, input.shape.at(-1)!);
  // No padding equals a maximum, not even one of -Infinity.
  const [x, dx] = [new Windows(geometry, { padding: NaN }), new Windows(geometry)];
  const { channels } = x;
  const common = { origins: x.table, taps: tableOf(x.taps), tapCount: x.taps.length, channels };
  return dx.scatter((chunk) => {
    x.load(input, chunk);
    const first = chunk.firstPixel * channels;
    const rows = { y: indexOf(output) + first, dy: indexOf(dy) + first };
    unpool({ ...common, ...rows, pixels: chunk.pixels, x: x.start, dx: dx.start });
  });
};

/** For each window along an axis, how many of its taps lie on the input and not on padding. */
const tapsOnInput = ({ input, output, filter, stride, before }: Axis) =>
  Array.from({ length: output }, (_, window) => {
    const start = window * stride - before;
    return Math.max(1, Math.min(start + filter, input) - Math.max(start, 0));
  });

/** The average leaves padding out, so its gradient must too. The stock kernels count it. */
export const averagePoolGradient: Pooling<"dy" | "input"> = ({ dy, input }, attrs) => {
  if (dy.size === 0) return tf.zeros(input.shape);
  const geometry = geometryOf(input.shape, attrs.filterSize, attrs);
  checkOutput(geometry, dy, input.shape.at(-1)!);
  const counts = geometry.axes
    .map(tapsOnInput)
    .reduce((outer, inner) => outer.flatMap((a) => inner.map((b) => a * b)));
  const shares = tf.div(dy, tf.tensor(counts, [...geometry.outputSize, 1]));
  const windows = new Windows(geometry);
  const tiles = indexOf(tf.ones([windows.taps.length, windows.channels]));
  return windows.scatter(({ firstPixel, pixels }) => {
    const rows = indexOf(shares) + firstPixel * windows.channels;
    runTiled(SCATTER_PRODUCTS, windows, { pixels, rows, tiles });
  });
};
