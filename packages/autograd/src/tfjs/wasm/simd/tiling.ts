// Runs a microkernel over all taps, channels and pixels, a tile at a time.
import { FLOAT_BYTES } from "../heap.js";
import { unroll, type Microkernel } from "./microkernels.js";
import { variantsOf } from "./variants.js";

/** Where the windows are. Every position in this file is an index into the heap's floats. */
export interface WindowLayout {
  /** Tap `t` of pixel `p` is at `start + taps[t]`, plus the distance that the table gives for `p`. */
  readonly table: number;
  readonly start: number;
  readonly taps: Int32Array;
  readonly channels: number;
}

export interface Operands {
  readonly pixels: number;
  /** A `[pixels, channels]` matrix, unless the microkernel has a tile per pixel. */
  readonly rows?: number;
  /** A `[taps, channels]` matrix, or one for each pixel. */
  readonly tiles: number;
}

/** Each tile reads the same pixels again, so they are taken in blocks that stay in the cache. */
const BLOCK_FLOATS = 4096;
const MIN_BLOCK_PIXELS = 256;

export function runTiled(microkernel: Microkernel, layout: WindowLayout, operands: Operands): void {
  const { table, start, taps, channels } = layout;
  const { pixels, rows = 0, tiles } = operands;
  const variant = variantsOf(microkernel, (width, height) => unroll(microkernel, height, width));
  const stride = microkernel.tilePerPixel ? taps.length * channels : channels;
  const block = Math.max(MIN_BLOCK_PIXELS, Math.floor(BLOCK_FLOATS / stride));
  for (let pixel = 0; pixel < pixels; pixel += block) {
    const tile = microkernel.tilePerPixel ? tiles + pixel * stride : tiles;
    for (let tap = 0; tap < taps.length; tap += microkernel.taps) {
      const height = Math.min(microkernel.taps, taps.length - tap);
      const last = tap + height - 1;
      for (let channel = 0; channel < channels; channel += microkernel.channels) {
        const base = microkernel.scalarTaps ? start : start + channel;
        variant(Math.min(microkernel.channels, channels - channel), height)(
          FLOAT_BYTES * (table + pixel),
          FLOAT_BYTES * (table + Math.min(pixel + block, pixels)),
          FLOAT_BYTES * (rows + pixel * stride + channel),
          FLOAT_BYTES * stride,
          FLOAT_BYTES * (tile + tap * channels + channel),
          FLOAT_BYTES * channels,
          FLOAT_BYTES * (base + taps[tap]!),
          FLOAT_BYTES * (base + taps[Math.min(tap + 1, last)]!),
          FLOAT_BYTES * (base + taps[Math.min(tap + 2, last)]!),
          FLOAT_BYTES * (base + taps[last]!),
        );
      }
    }
  }
}
