// Scenarios in which a host array's buffer moves, grows or is dropped, during a call or after it.
import { setImmediate } from "node:timers/promises";

const LENGTH = 1 << 20;
const ones = (buffer = new ArrayBuffer(4 * LENGTH)) => new Float32Array(buffer).fill(1);
const valuesIn = (buffer) => [...new Set(new Float32Array(buffer))];

const clone = (buffer) => structuredClone(buffer, { transfer: [buffer] });
// Node 20 has no `transfer()`.
const transfer = (buffer) => buffer.transfer?.() ?? clone(buffer);

async function collectGarbage() {
  await setImmediate();
  globalThis.gc();
  // V8 frees buffers in the background, and finishes that before it collects again.
  globalThis.gc();
}

/** Each rank calls `move` once it has made its call, which on rank 0 is sure to be pending. */
const movedWhilePending = (move) => async (group, world) => {
  const x = ones();
  if (group.rank !== 0) await world.barrier();
  const reducing = group.allReduce(x);
  const moved = move(x.buffer);
  await collectGarbage();
  if (group.rank === 0) await world.barrier();
  await reducing;
  return { left: x.length, sum: valuesIn(moved) };
};

export const clonedWhilePending = movedWhilePending(clone);

export const transferredWhilePending = movedWhilePending(transfer);

export const droppedWhilePending = movedWhilePending((buffer) => void transfer(buffer));

export async function movedAfterwards(group) {
  const x = ones();
  await group.allReduce(x);
  const moved = clone(x.buffer);
  return { left: x.length, sum: valuesIn(moved) };
}

export async function grownAfterwards(group) {
  const memory = new WebAssembly.Memory({ initial: 1 });
  await group.allReduce(ones(memory.buffer));
  memory.grow(1);
  return valuesIn(memory.buffer);
}

export async function shared(group) {
  const x = ones(new SharedArrayBuffer(4 * LENGTH));
  await group.allReduce(x);
  return valuesIn(x.buffer);
}

/** Gives how many arrays' worth of memory is still in use after eight calls. */
export async function released(group) {
  await collectGarbage();
  const before = process.memoryUsage().arrayBuffers;
  for (let call = 0; call < 8; call++) await group.allReduce(ones());
  await collectGarbage();
  return (process.memoryUsage().arrayBuffers - before) / (4 * LENGTH);
}
