// What the scenarios share.
import assert from "node:assert/strict";
import { CudaTensor } from "@rankwise/nccl";

/** @import { ProcessGroup } from "@rankwise/core" */
/** @typedef {CudaTensor<"float32">} Floats */
/**
 * @typedef {object} Context
 * @property {() => Promise<void>} die Kills this rank, which ends the run: for the last scenario only.
 * @property {(reason: string) => void} skip Counts the scenario as skipped.
 */
/** @typedef {(world: ProcessGroup, context: Context) => Promise<void>} Scenario It throws what is wrong. */

/** The floats in 1 MiB. */
export const MIB = 2 ** 18;

/** @type {(length: number) => number[]} */
export const range = (length) => Array.from({ length }, (_, index) => index);

/** @type {(length: number, value: number) => Floats} */
export const filled = (length, value) => CudaTensor.from(new Float32Array(length).fill(value));

/** @type {(tensor: CudaTensor<"float32" | "uint32">, expected: number, what: string) => void} */
export function assertFilled(tensor, expected, what) {
  const values = tensor.download();
  const index = values.findIndex((value) => value !== expected);
  assert.ok(index < 0, `element ${index} of ${what} is ${values[index]}, not ${expected}`);
}

/**
 * This rank's term of a sum. It goes by the world's numbering, so the sum shows who took part.
 * @type {(group: ProcessGroup) => number}
 */
export const termOf = ({ rank, ranks }) => 1 + Number(ranks[rank]);

/** @type {(group: ProcessGroup) => number} */
export const sumOf = ({ ranks }) => ranks.reduce((sum, rank) => sum + 1 + rank, 0);

/** @type {(group: ProcessGroup, what: string) => Promise<void>} */
export async function checkSum(group, what) {
  const x = filled(1000, termOf(group));
  await group.allReduce(x);
  assertFilled(x, sumOf(group), what);
  x.dispose();
}

/**
 * A new group of all the ranks, which may fail without harm to the world.
 * @type {(world: ProcessGroup) => Promise<ProcessGroup>}
 */
export const newGroupOfAll = (world) => world.split({ color: 0 });

/**
 * The same, with its communicator made, so that its next call launches a kernel at once.
 * @type {(world: ProcessGroup) => Promise<ProcessGroup>}
 */
export async function connectedGroupOfAll(world) {
  const group = await newGroupOfAll(world);
  await checkSum(group, "a new group's first sum");
  return group;
}
