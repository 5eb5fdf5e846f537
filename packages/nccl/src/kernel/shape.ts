// Checks a launch's sizes against CUDA's limits, which the driver would only call an invalid value.
import { inspect } from "node:util";
import { invalidArgument } from "../errors.js";

const MAX_GRID = [2 ** 31 - 1, 65_535, 65_535];
const MAX_BLOCK = [1024, 1024, 64];
const MAX_THREADS = 1024;
/** A kernel would have to opt in to more. */
const MAX_SHARED_BYTES = 48 * 1024;

function checkRange(name: string, value: unknown, least: number, most: number): number {
  if (typeof value === "number" && Number.isInteger(value) && least <= value && value <= most) {
    return value;
  }
  throw invalidArgument(
    `${name} must be an integer from ${least} to ${most}, but is ${inspect(value)}`,
  );
}

function checkSize(name: string, size: unknown, limits: number[]): number[] {
  const axes: unknown[] = Array.isArray(size) ? size : [size];
  if (axes.length < 1 || axes.length > 3) {
    throw invalidArgument(`${name} must have 1 to 3 dimensions, but is ${inspect(size)}`);
  }
  return limits.map((limit, i) =>
    i < axes.length ? checkRange(axes === size ? `${name}[${i}]` : name, axes[i], 1, limit) : 1,
  );
}

/** The grid's x, y and z, the block's, and `sharedBytes`. */
export function shapeOf(grid: unknown, block: unknown, sharedBytes: unknown): Uint32Array {
  const blocks = checkSize("grid", grid, MAX_GRID);
  const threads = checkSize("block", block, MAX_BLOCK);
  const threadCount = threads.reduce((product, length) => product * length);
  checkRange("the number of threads in a block", threadCount, 1, MAX_THREADS);
  const shared = checkRange("sharedBytes", sharedBytes, 0, MAX_SHARED_BYTES);
  return Uint32Array.of(...blocks, ...threads, shared);
}
