// Scenarios in which calls and kernels alternate on a stream, and only the stream keeps them in order.
import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { CudaKernel, CudaStream, CudaTensor } from "@rankwise/nccl";
import { messageOf } from "../../../narrow.js";
import { assertFilled, sumOf, termOf } from "./helpers.js";

/** @import { ProcessGroup } from "@rankwise/core" */
/** @import { Scenario } from "./helpers.js" */

const LENGTH = 2 ** 14;
const BLOCK = 256;
const ROUNDS = 10;

/** @type {(file: string) => CudaKernel} */
const compile = (file) =>
  CudaKernel.compile(readFileSync(new URL(file, import.meta.url), "utf8"), "triple");

/**
 * Each kernel and call reads what the one before it wrote, so any change of order changes the result.
 * @type {(world: ProcessGroup, triple: CudaKernel) => Promise<void>}
 */
async function alternate(world, triple) {
  const stream = new CudaStream();
  const terms = CudaTensor.zeros("uint32", LENGTH * world.size);
  const sums = CudaTensor.zeros("uint32", LENGTH);
  // With one rank late, the others queue every kernel before their first call can end.
  await world.barrier();
  if (world.rank === 1) await setTimeout(200);

  const calls = [];
  let expected = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const shape = { grid: terms.length / BLOCK, block: BLOCK };
    triple.launch({ ...shape, stream }, terms, sums, LENGTH, termOf(world));
    // An allReduce would do nothing on one rank, where this copies.
    calls.push(world.reduceScatterSingle(sums, terms, { stream }));
    expected = (3 * expected * world.size + sumOf(world)) % 2 ** 32;
  }
  await Promise.all(calls);
  assertFilled(sums, expected, "the last sum");
  stream.dispose();
}

/** @type {Scenario} */
export const betweenPtxKernels = (world) => alternate(world, compile("triple.ptx"));

/** @type {Scenario} */
export async function betweenCudaKernels(world, { skip }) {
  let triple;
  try {
    triple = compile("triple.cu");
  } catch (error) {
    if (messageOf(error).includes("no usable NVRTC library")) return skip("the host has no NVRTC");
    throw error;
  }
  await alternate(world, triple);
}
