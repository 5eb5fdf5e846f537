// Each benchmarked op through Rankwise's public API, and what its result should be.

/** `x` is the input and `y` the output; `base(i)` is rank 0's element `i` before the call. */
export function describeCall(world, op, { x, y, base }) {
  const { rank, size } = world;
  const part = Math.min(x.length, y.length) / (op === "allToAll" ? size : 1);
  const summed = (i) => size * base(i) + (size * (size - 1)) / 2;
  const gathered = (start) => (i) => base(start + (i % part)) + Math.floor(i / part);
  return {
    allReduce: {
      sync: () => world.allReduceSync(x),
      awaited: () => world.allReduce(x),
      result: x,
      expected: summed,
    },
    broadcast: {
      sync: () => world.broadcastSync(x, 0),
      awaited: () => world.broadcast(x, 0),
      result: x,
      expected: base,
    },
    allGather: {
      sync: () => world.allGatherSingleSync(y, x),
      awaited: () => world.allGatherSingle(y, x),
      result: y,
      expected: gathered(0),
    },
    reduceScatter: {
      sync: () => world.reduceScatterSingleSync(y, x),
      awaited: () => world.reduceScatterSingle(y, x),
      result: y,
      expected: (i) => summed(rank * part + i),
    },
    allToAll: {
      sync: () => world.allToAllSingleSync(y, x),
      awaited: () => world.allToAllSingle(y, x),
      result: y,
      expected: gathered(rank * part),
    },
    pingPong: {
      sync() {
        if (rank === 0) world.sendSync(x, 1);
        if (rank < 2) world.recvSync(x, 1 - rank);
        if (rank === 1) world.sendSync(x, 0);
      },
      async awaited() {
        if (rank === 0) await world.send(x, 1);
        if (rank < 2) await world.recv(x, 1 - rank);
        if (rank === 1) await world.send(x, 0);
      },
      result: x,
      expected: (i) => base(i) + (rank < 2 ? 0 : rank),
    },
    barrier: { sync: () => world.barrierSync(), awaited: () => world.barrier(), result: x },
  }[op];
}
