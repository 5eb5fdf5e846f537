// Each benchmarked op through Rankwise's public API, and what its result should be.

/** @import { ProcessGroup } from "@rankwise/core" */
/** @import { Op } from "../cases.js" */
/** @typedef {() => Promise<unknown>} Step */
/** @typedef {(index: number) => number} Elements */
/**
 * @typedef {object} Operands
 * @property {Float32Array} x The input.
 * @property {Float32Array} y The output.
 * @property {Elements} base Rank 0's input before the call.
 * @property {{ label: string } | undefined} [options]
 */
/**
 * @typedef {object} Call
 * @property {() => void} sync
 * @property {Step[]} awaited Steps to await in turn. An async function around
 *   them would add a Promise of the benchmark's own to every call.
 * @property {Float32Array} result
 * @property {Elements} expected
 */

/**
 * @param {ProcessGroup} world
 * @param {Op} op
 * @param {Operands} operands
 * @returns {Call}
 */
export function describeCall(world, op, { x, y, base, options }) {
  const { rank, size } = world;
  const part = Math.min(x.length, y.length) / (op === "allToAll" ? size : 1);
  /** @type {Elements} */
  const summed = (i) => size * base(i) + (size * (size - 1)) / 2;
  /** @type {(start: number) => Elements} */
  const gathered = (start) => (i) => base(start + (i % part)) + Math.floor(i / part);
  /** @type {Step} */
  const send = () => world.send(x, 1 - rank, options);
  /** @type {Step} */
  const recv = () => world.recv(x, 1 - rank, options);
  /** @type {Record<Op, Call>} */
  const calls = {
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
      expected: base,
    },
    scan: {
      sync: () => world.scanSync(x, options),
      awaited: [() => world.scan(x, options)],
      result: x,
      expected: (i) => (rank + 1) * base(i) + (rank * (rank + 1)) / 2,
    },
  };
  return calls[op];
}
