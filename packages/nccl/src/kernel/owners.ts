// Keeps the owners of wrapped memory from garbage collection until their kernels have ended.
import type { Allocation } from "../cuda-tensor.js";
import { native } from "../native.js";

const CHECK_EVERY_MS = 50;

const held = new Set<Allocation>();
let timer: NodeJS.Timeout | undefined;
/** A loop that never yields to the timer lets go at this size. */
let nextCheck = 0;

function letGoOfEnded(): void {
  for (const allocation of held) {
    if (!native().hasPendingKernel(allocation.handle)) held.delete(allocation);
  }
  nextCheck = 2 * held.size;
  clearTimeout(timer);
  if (held.size > 0) timer = setTimeout(letGoOfEnded, CHECK_EVERY_MS).unref();
}

/** Call it just after the launch. */
export function holdOwner(allocation: Allocation): void {
  if (allocation.owner === undefined) return;
  held.add(allocation);
  if (held.size > nextCheck) letGoOfEnded();
}
