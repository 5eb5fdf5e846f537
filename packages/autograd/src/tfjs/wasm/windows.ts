// The windows of a convolution or a pooling, over a padded copy of a few images at a time. The padding
// spares the inner loops all bounds checks, and the copy's size does not depend on the batch.
import * as tf from "@tensorflow/tfjs-core";
import { extentOf, grid, type Axis, type Geometry } from "./geometry.js";
import { allocate, fill, floats, indexOf, tableOf } from "./heap.js";

const { computeStrides, sizeFromShape } = tf.util;

/** Small images are taken together, up to about this size, to spread the cost of each call. */
const CHUNK_FLOATS = 2 ** 15;

/** Some consecutive images, and their output pixels, both counted over the whole batch. */
export interface Chunk {
  readonly firstImage: number;
  readonly images: number;
  readonly firstPixel: number;
  readonly pixels: number;
}

/** How much of the input lies between the start of the first window and the end of the last. */
const overlapOf = (axis: Axis) =>
  Math.max(0, Math.min(axis.input, extentOf(axis) - axis.before) - Math.max(0, -axis.before));

/** Where each row of the overlap starts, in images of this shape that have `margins` before it. */
function rowStarts(shape: number[], axes: readonly Axis[], margins: number[]): Int32Array {
  const steps = computeStrides(shape);
  const corner = margins.reduce((sum, margin, i) => sum + Math.max(0, margin) * steps[i + 1]!, 0);
  return grid([shape[0]!, ...axes.slice(0, -1).map(overlapOf)], steps, corner);
}

/** The padded images and their windows. The memory belongs to the `tf.tidy` scope that makes it. */
export class Windows {
  readonly channels: number;
  readonly chunks: readonly Chunk[];
  /** Where the padded images start in the heap. */
  readonly start: number;
  /** Each window's distance from `start`, and each tap's distance from its window's origin. */
  readonly origins: Int32Array;
  readonly taps: Int32Array;
  /** Where `origins` is in the heap, for SIMD code. */
  readonly table: number;

  readonly #geometry: Geometry;
  readonly #padded: tf.Tensor;
  readonly #inputRows: Int32Array;
  readonly #paddedRows: Int32Array;

  /** The geometry must have at least one output. */
  constructor(geometry: Geometry, { padding = 0, filterFloats = 0 } = {}) {
    const { inputShape, outputSize, axes } = geometry;
    const batch = inputShape[0]!;
    this.#geometry = geometry;
    this.channels = inputShape.at(-1)!;

    const paddedImage = [...axes.map(extentOf), this.channels];
    // Each chunk reads the whole filter, so a large filter calls for large chunks.
    const chunkFloats = Math.max(CHUNK_FLOATS, filterFloats / 4);
    const most = Math.min(batch, Math.ceil(chunkFloats / sizeFromShape(paddedImage)));
    const pixels = sizeFromShape(outputSize);
    this.chunks = Array.from({ length: Math.ceil(batch / most) }, (_, i) => {
      const [firstImage, images] = [i * most, Math.min(most, batch - i * most)];
      return { firstImage, images, firstPixel: firstImage * pixels, pixels: images * pixels };
    });

    this.#padded = fill(allocate([most, ...paddedImage]), padding);
    this.start = indexOf(this.#padded);
    const [imageStep, ...steps] = computeStrides(this.#padded.shape);
    const strides = axes.map(({ stride }, i) => stride * steps[i]!);
    const dilations = axes.map(({ dilation }, i) => dilation * steps[i]!);
    const filterSize = axes.map(({ filter }) => filter);
    this.origins = grid([most, ...outputSize], [imageStep!, ...strides]);
    this.taps = grid(filterSize, dilations);
    this.table = tableOf(this.origins);

    const [added, cut] = [axes.map(({ before }) => before), axes.map(({ before }) => -before)];
    this.#inputRows = rowStarts(inputShape.with(0, most), axes, cut);
    this.#paddedRows = rowStarts(this.#padded.shape, axes, added);
  }

  /** Puts a chunk of `x` under the windows. */
  load(x: tf.Tensor, chunk: Chunk): void {
    this.#copy(x, chunk, "in");
  }

  /** Calls `add` for each chunk, with zeros under the windows, and gives the images that result. */
  scatter(add: (chunk: Chunk) => void): tf.Tensor {
    const { inputShape, axes } = this.#geometry;
    const images = allocate(inputShape);
    if (axes.some((axis) => overlapOf(axis) < axis.input)) fill(images, 0);
    for (const chunk of this.chunks) {
      fill(this.#padded, 0);
      add(chunk);
      this.#copy(images, chunk, "out");
    }
    return images;
  }

  #copy(x: tf.Tensor, { firstImage, images }: Chunk, way: "in" | "out"): void {
    const rows = (this.#inputRows.length / this.#padded.shape[0]!) * images;
    const length = overlapOf(this.#geometry.axes.at(-1)!) * this.channels;
    const start = indexOf(x) + firstImage * (x.size / x.shape[0]!);
    const heap = floats();
    for (let row = 0; row < rows; row++) {
      const outside = start + this.#inputRows[row]!;
      const inside = this.start + this.#paddedRows[row]!;
      if (way === "in") heap.copyWithin(inside, outside, outside + length);
      else heap.copyWithin(outside, inside, inside + length);
    }
  }
}
