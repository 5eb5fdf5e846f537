// A rank of the probe of pending calls: rank 0 starts many, and only then does rank 1 answer them.
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { defined } from "../../narrow.js";

/** @import { ProcessGroup } from "@rankwise/core" */
/** @typedef {"send" | "recv" | "allReduce"} BacklogMethod */
/** @typedef {{ bytesPerCall: number, msPerCall: number }} Cost */

/** More than the sends that complete eagerly, so that V8 also compiles the path of those that wait. */
const WARM_UP_CALLS = 20_000;

setFlagsFromString("--expose-gc");
/** @type {() => void} */
const collectGarbage = runInNewContext("gc");

const x = new Float32Array(2);

/** @type {Record<BacklogMethod, Record<"start" | "answer", (world: ProcessGroup) => unknown>>} */
const CALLS = {
  send: { start: (world) => world.send(x, 1), answer: (world) => world.recvSync(x, 0) },
  recv: { start: (world) => world.recv(x, 1), answer: (world) => world.sendSync(x, 0) },
  allReduce: { start: (world) => world.allReduce(x), answer: (world) => world.allReduceSync(x) },
};

/**
 * Native memory and live objects, without the room that V8 keeps spare in its heap.
 * @returns {number}
 */
function bytesInUse() {
  collectGarbage();
  const { rss, heapTotal, heapUsed } = process.memoryUsage();
  return rss - heapTotal + heapUsed;
}

/**
 * @param {ProcessGroup} world
 * @param {ProcessGroup} control Keeps the ranks in step, without queueing behind the backlog.
 * @param {BacklogMethod} method
 * @param {number} count
 * @returns {Promise<Cost>} Only rank 0's time means anything.
 */
async function measure(world, control, method, count) {
  const { start, answer } = CALLS[method];
  /** @type {unknown[]} */
  const promises = Array(world.rank === 0 ? count : 0).fill(undefined);
  const before = bytesInUse();

  /** @type {(phase: () => void | Promise<void>) => Promise<number>} */
  async function timeTogether(phase) {
    await control.barrier();
    const began = performance.now();
    await phase();
    const ms = performance.now() - began;
    await control.barrier();
    return ms;
  }

  const startMs = await timeTogether(() => {
    for (let i = 0; i < promises.length; i++) promises[i] = start(world);
  });
  const bytes = bytesInUse() - before;
  const drainMs = await timeTogether(async () => {
    if (world.rank === 0) for (const promise of promises) await promise;
    else for (let i = 0; i < count; i++) answer(world);
  });
  return { bytesPerCall: bytes / count, msPerCall: (startMs + drainMs) / count };
}

/**
 * @param {number} _rank
 * @param {BacklogMethod} method
 * @param {number} count
 * @returns {Promise<Cost>}
 */
export default async function probe(_rank, method, count) {
  const world = await initProcessGroup({ backend: glooTcp() });
  const control = defined(await world.newGroup([0, 1]));
  const warmUpCalls = Math.min(WARM_UP_CALLS, count);
  for (let i = 0; i < 2; i++) await measure(world, control, method, warmUpCalls);
  const cost = await measure(world, control, method, count);
  await world.close();
  return cost;
}
