// Each benchmarked op through Rankwise's public API, and what its result should be.

/** @import { CallOptions, ProcessGroup } from "@rankwise/core" */
/**
 * @typedef {object} Call
 * @property {() => void} sync
 * @property {(() => Promise<unknown>)[]} awaited Steps to await in turn. An async function around
 *   them would add a Promise of the benchmark's own to every call.
 * @property {Float32Array} result
 * @property {(i: number) => number} [expected]
 */

/**
 * `x` is the input and `y` the output; `base(i)` is rank 0's element `i` before the call.
 * @param {ProcessGroup} world
 * @param {string} op
 * @param {{ x: Float32Array, y: Float32Array, base: (i: number) => number, options?: CallOptions }} data
 * @returns {Call}
 */
export function describeCall(world, op, { x, y, base, options }) {
  const { rank, size } = world;
  const part = Math.min(x.length, y.length) / (op === "allToAll" ? size : 1);
  const summed = (i) => size * base(i) + (size * (size - 1)) / 2;
  const gathered = (start) => (i) => base(start + (i % part)) + Math.floor(i / part);
  const send = () => world.send(x, 1 - rank, options);
  const recv = () => world.recv(x, 1 - rank, options);
  return {
    allReduce: {
      sync: () => world.allReduceSync(x, options),
      awaited: [() => world.allReduce(x, options)],
      result: x,
      expected: summed,
    },
    broadcast: {
      sync: () => world.broadcastSync(x, 0, options),
      awaited: [() => world.broadcast(x, 0, options)],
      result: x,
      expected: base,
    },
    allGather: {
      sync: () => world.allGatherSingleSync(y, x, options),
      awaited: [() => world.allGatherSingle(y, x, options)],
      result: y,
      expected: gathered(0),
    },
    reduceScatter: {
      sync: () => world.reduceScatterSingleSync(y, x, options),
      awaited: [() => world.reduceScatterSingle(y, x, options)],
      result: y,
      expected: (i) => summed(rank * part + i),
    },
    allToAll: {
      sync: () => world.allToAllSingleSync(y, x, options),
      awaited: [() => world.allToAllSingle(y, x, options)],
      result: y,
      expected: gathered(rank * part),
    },
    pingPong: {
      sync() {
        if (rank === 0) world.sendSync(x, 1, options);
        if (rank < 2) world.recvSync(x, 1 - rank, options);
        if (rank === 1) world.sendSync(x, 0, options);
      },
      awaited: { 0: [send, recv], 1: [recv, send] }[rank] ?? [],
      result: x,
      expected: (i) => base(i) + (rank < 2 ? 0 : rank),
    },
    barrier: {
      sync: () => world.barrierSync(options),
      awaited: [() => world.barrier(options)],
      result: x,
    },
  }[op];
}
