// What the ranks' scenarios share.
import { setTimeout } from "node:timers/promises";
import { CudaTensor } from "@rankwise/nccl";

export const filled = (length, value) => CudaTensor.from(new Float32Array(length).fill(value));

/** The distinct values in a tensor. */
export const valuesOf = (tensor) => [...new Set(tensor.download())];

/** `"ok"`, or the fields of what `call` throws or rejects with. */
export async function outcome(call) {
  try {
    await call();
    return "ok";
  } catch ({ code, ranks, message }) {
    return { code, ranks, message };
  }
}

/** How much each of the doubles' counters grows during `step`. */
export async function growth(doubles, names, step) {
  const before = names.map((name) => doubles.counter(name));
  await step();
  return Object.fromEntries(names.map((name, i) => [name, doubles.counter(name) - before[i]]));
}

export async function until(condition) {
  while (!condition()) await setTimeout(5);
}

export function blockEventLoop(ms) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}
