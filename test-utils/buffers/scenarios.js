// Scenarios in which a host array's buffer moves, grows or is dropped, during a call or after it.
/// <reference lib="webworker" />
import { setImmediate } from "node:timers/promises";

/**
 * What the scenarios use of a ProcessGroup. Importing core's type would make a cycle of packages.
 * @typedef {object} Group
 * @property {number} rank
 * @property {() => Promise<unknown>} barrier
 * @property {(x: Float32Array) => Promise<unknown>} allReduce
 */

/** @typedef {(group: Group, world: Group) => Promise<unknown>} Scenario */

const LENGTH = 1 << 20;
/** @type {(buffer?: ArrayBufferLike) => Float32Array} */
const ones = (buffer = new ArrayBuffer(4 * LENGTH)) => new Float32Array(buffer).fill(1);
/** @type {(buffer: ArrayBufferLike) => number[]} */
const valuesIn = (buffer) => [...new Set(new Float32Array(buffer))];

/** @type {(buffer: ArrayBuffer) => ArrayBuffer} */
const clone = (buffer) => structuredClone(buffer, { transfer: [buffer] });
/**
 * Node 20 has no `transfer()`.
 * @type {(buffer: ArrayBuffer & { transfer?: () => ArrayBuffer }) => ArrayBuffer}
 */
const transfer = (buffer) => buffer.transfer?.() ?? clone(buffer);

/** @type {() => Promise<void>} */
async function collectGarbage() {
  if (!globalThis.gc) throw new Error("The ranks need --expose-gc.");
  await setImmediate();
  globalThis.gc();
  // V8 frees buffers in the background, and finishes that before it collects again.
  globalThis.gc();
}

/**
 * Each rank calls `move` once it has made its call, which on rank 0 is sure to be pending.
 * @type {(move: (buffer: ArrayBuffer) => ArrayBuffer) => Scenario}
 */
const movedWhilePending = (move) => async (group, world) => {
  const buffer = new ArrayBuffer(4 * LENGTH);
  const x = ones(buffer);
  if (group.rank !== 0) await world.barrier();
  const reducing = group.allReduce(x);
  const moved = move(buffer);
  await collectGarbage();
  if (group.rank === 0) await world.barrier();
  await reducing;
  return { left: x.length, sum: valuesIn(moved) };
};

export const clonedWhilePending = movedWhilePending(clone);

export const transferredWhilePending = movedWhilePending(transfer);

export const droppedWhilePending = movedWhilePending((buffer) => {
  transfer(buffer);
  return new ArrayBuffer(0);
});

/** @type {Scenario} */
export async function movedAfterwards(group) {
  const buffer = new ArrayBuffer(4 * LENGTH);
  const x = ones(buffer);
  await group.allReduce(x);
  const moved = clone(buffer);
  return { left: x.length, sum: valuesIn(moved) };
}

/** @type {Scenario} */
export async function grownAfterwards(group) {
  const memory = new WebAssembly.Memory({ initial: 1 });
  await group.allReduce(ones(memory.buffer));
  memory.grow(1);
  return valuesIn(memory.buffer);
}

/** @type {Scenario} */
export async function shared(group) {
  const x = ones(new SharedArrayBuffer(4 * LENGTH));
  await group.allReduce(x);
  return valuesIn(x.buffer);
}

/**
 * Gives how many arrays' worth of memory is still in use after eight calls.
 * @type {Scenario}
 */
export async function released(group) {
  await collectGarbage();
  const before = process.memoryUsage().arrayBuffers;
  for (let call = 0; call < 8; call++) await group.allReduce(ones());
  await collectGarbage();
  return (process.memoryUsage().arrayBuffers - before) / (4 * LENGTH);
}
