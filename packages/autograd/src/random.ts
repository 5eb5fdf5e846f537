// Random numbers that depend only on a key and on coordinates, so any rank can make any block of them.
import { createHash } from "node:crypto";
import type { Block } from "./blocks.js";
import { invalidArgument, show } from "./errors.js";
import { sizeOf } from "./rules/shapes.js";

export type Seed = number | string;

export function checkSeed(seed: Seed): Seed {
  if (typeof seed === "string" || Number.isFinite(seed)) return seed;
  throw invalidArgument(`seed must be a number or a string, but is ${show(seed)}`);
}

/** MurmurHash3's finalizer: every bit of the input changes about half of the output's. */
export function mix(x: number): number {
  x = Math.imul(x ^ (x >>> 16), 0x85ebca6b);
  x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
  return x ^ (x >>> 16);
}

const step = (state: number, coordinate: number) => mix(state + Math.imul(coordinate, 0x9e3779b9));

/** A block of random values that are uniform in (0, 1]. */
export function uniformBlock(key: string, { offset, shape }: Block): Float32Array {
  const values = new Float32Array(sizeOf(shape));
  let filled = 0;
  // The state is two words, because with one, two rows of a large table would be likely to coincide.
  const fill = (axis: number, low: number, high: number): void => {
    const start = offset[axis] ?? 0;
    const end = start + (shape[axis] ?? 1);
    for (let at = start; at < end; at++) {
      if (axis < shape.length - 1) fill(axis + 1, step(low, at), step(high, at));
      else values[filled++] = ((mix(step(low, at) ^ high) >>> 8) + 1) / 2 ** 24;
    }
  };
  const digest = createHash("sha256").update(key).digest();
  fill(0, digest.readInt32LE(0), digest.readInt32LE(4));
  return values;
}

/** A block of normal random values, by the Box-Muller transform. */
export function normalBlock(key: string, block: Block, mean: number, std: number): Float32Array {
  if (std === 0) return new Float32Array(sizeOf(block.shape)).fill(mean);
  const turns = uniformBlock(`${key}/angle`, block);
  return uniformBlock(`${key}/radius`, block).map(
    (u, i) => mean + std * Math.sqrt(-2 * Math.log(u)) * Math.cos(2 * Math.PI * turns[i]!),
  );
}
