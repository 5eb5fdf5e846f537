// Keeps the owners of wrapped memory from garbage collection until their kernels have ended.
import type { Allocation } from "../cuda-tensor.js";
import { native } from "../native.js";

const CHECK_EVERY_MS = 50;

/** Each kernel waits for the one before it on the same memory, so the latest stands for all. */
const lastKernels = new Map<Allocation, object>();
let timer: NodeJS.Timeout | undefined;
/** A loop that never yields to the timer lets go at this size. */
let nextCheck = 0;

function letGoOfEnded(): void {
  for (const [allocation, kernel] of lastKernels) {
    if (native().hasEnded(kernel)) lastKernels.delete(allocation);
  }
  nextCheck = 2 * lastKernels.size;
  clearTimeout(timer);
  if (lastKernels.size > 0) timer = setTimeout(letGoOfEnded, CHECK_EVERY_MS).unref();
}

/** Call it just after the launch. */
export function holdOwner(allocation: Allocation): void {
  if (allocation.owner === undefined) return;
  lastKernels.set(allocation, native().lastKernelOf(allocation.handle));
  if (lastKernels.size > nextCheck) letGoOfEnded();
}
