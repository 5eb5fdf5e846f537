// Rank functions for inputs that other libraries get wrong. Each asserts its own results.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { fromBfloat16, tensor, toBfloat16 } from "@rankwise/core";
import { onEachTransport, range } from "./ranks.js";
import { OWN_SIZES } from "./sizes.js";

const { kChunkBytes, kEagerCredit } = OWN_SIZES.bytes;
/** Far more than a receiver will buffer. */
const HUGE = 8 * kEagerCredit;
const same = (actual, expected) => assert.deepEqual([...actual], expected);

/** A pattern whose period, a prime, lines up with no chunk. */
const patternOf = (id) => Buffer.from(range(251).map((index) => index + id));
const filled = (bytes, id) => Buffer.allocUnsafe(bytes).fill(patternOf(id));

function assertFilled(buffer, id) {
  const block = filled(251 * 4096, id);
  for (let start = 0; start < buffer.length; start += block.length) {
    const piece = buffer.subarray(start, start + block.length);
    assert.ok(piece.equals(block.subarray(0, piece.length)), `wrong bytes from ${start} on`);
  }
}

/** By the number of ranks that each needs. */
export const PITFALLS = {
  2: {
    async "reduce leaves the other rank's tensor unchanged"(world) {
      for (const length of [3, kChunkBytes]) {
        const x = new Int32Array(length).fill(world.rank + 1);
        await world.reduce(x, 0);
        assert.ok(x.every((value) => value === [3, 2][world.rank]));
      }
    },

    async "tags 1 and 2 are received as 2 and 1"(world) {
      const small = [Float32Array.of(0), Float32Array.of(0)];
      if (world.rank === 0) {
        for (const tag of [1, 2]) await world.send(Float32Array.of(tag), 1, { tag });
        await Promise.all([1, 2].map((tag) => world.send(filled(HUGE, tag), 1, { tag })));
        return;
      }
      for (const tag of [2, 1]) await world.recv(small[tag - 1], 0, { tag });
      same(
        small.flatMap((x) => [...x]),
        [1, 2],
      );
      const large = [Buffer.alloc(HUGE), Buffer.alloc(HUGE)];
      await Promise.all([2, 1].map((tag) => world.recv(large[tag - 1], 0, { tag })));
      large.forEach((buffer, index) => assertFilled(buffer, index + 1));
    },

    async "a batch that sends to and receives from self is a local copy"(world) {
      for (const bytes of [3, 4 * kChunkBytes]) {
        const copy = Buffer.alloc(bytes);
        await world.batchSendRecv([
          { recv: copy, from: world.rank },
          { send: filled(bytes, world.rank), to: world.rank },
        ]);
        assertFilled(copy, world.rank);
      }
    },

    async "a send whose Promise and buffer are dropped is delivered"(world) {
      // The allocator unmaps a block as large as the second when it is freed.
      const sizes = [100, 8 * 2 ** 20];
      if (world.rank === 0) sizes.forEach((bytes) => void world.send(filled(bytes, 7), 1));
      for (let round = 0; round < 3; round++) {
        await setImmediate();
        globalThis.gc();
        // Takes over the memory, if it was freed.
        sizes.forEach((bytes) => filled(bytes, 99));
      }
      await world.barrier();
      for (const bytes of world.rank === 1 ? sizes : []) {
        const received = Buffer.alloc(bytes);
        await world.recv(received, 0);
        assertFilled(received, 7);
      }
    },
  },

  3: {
    async "allReduce and broadcast on every second column"(world) {
      const own = world.rank + 1;
      const matrix = new Float32Array(12).fill(own);
      const columns = (offset) => tensor(matrix, { shape: [3, 2], strides: [4, 2], offset });
      await world.allReduce(columns(0));
      same(
        matrix,
        range(12).map((i) => (i % 2 ? own : 6)),
      );
      matrix.fill(own);
      await world.broadcast(columns(1), 2);
      same(
        matrix,
        range(12).map((i) => (i % 2 ? 3 : own)),
      );
    },

    async "reduceScatter on a list of transposed views"(world) {
      const inputs = range(3).map((to) => {
        const matrix = Float32Array.from(range(6), (i) => 10 * to + i + world.rank);
        return tensor(matrix, { shape: [3, 2], strides: [1, 3] });
      });
      const output = new Float32Array(6);
      await world.reduceScatter(output, inputs);
      same(
        output,
        [0, 3, 1, 4, 2, 5].map((i) => 30 * world.rank + 3 * i + 3),
      );
    },

    async "avg of rank + 1 is 2, for floats and integers"(world) {
      for (const Type of [Float32Array, Float64Array, Int32Array, Uint8Array]) {
        const x = new Type(6).fill(world.rank + 1);
        await world.allReduce(x, { op: "avg" });
        same(x, Array(6).fill(2));
      }
    },

    async "an inexact sum has the same bits over both transports"(world) {
      const digest = createHash("sha256");
      for (const length of [5, OWN_SIZES.scaled(5000), kChunkBytes + 1]) {
        const x = new Float32Array(length).map((_, i) => Math.sin(i + world.rank * 1e6));
        await world.allReduce(x);
        digest.update(x);
      }
      return digest.digest("hex");
    },
  },

  4: {
    async "max and min with NaN on each rank in turn"(world) {
      for (const holder of range(4)) {
        for (const op of ["max", "min"]) {
          const x = Float32Array.of(world.rank === holder ? NaN : world.rank);
          await world.allReduce(x, { op });
          same(x, [NaN]);
        }
      }
    },

    async "a reduction of bool trues is the byte 1"(world) {
      for (const op of ["sum", "product", "min", "max"]) {
        const bytes = Uint8Array.of(1, 0, 2 ** world.rank, 64);
        await world.allReduce(tensor(bytes, { dtype: "bool" }), { op });
        same(bytes, [1, 0, 1, 1]);
      }
    },

    async "empty tensors, and fewer elements than ranks"(world) {
      for (const length of [0, 1, 0, 3, 4]) {
        const x = new Float32Array(length).fill(world.rank);
        await world.allReduce(x);
        same(x, Array(length).fill(6));
      }
    },

    async "every rank sends a huge message to the next in one batch"(world) {
      const [next, previous] = [(world.rank + 1) % 4, (world.rank + 3) % 4];
      const received = Buffer.alloc(HUGE);
      await world.batchSendRecv([
        { send: filled(HUGE, world.rank), to: next },
        { recv: received, from: previous },
      ]);
      assertFilled(received, previous);
    },

    async "newGroup keeps its order, and needs its members alone"(world) {
      for (const members of [
        [3, 2, 1, 0],
        [0, 3],
        [0, 1],
      ]) {
        if (!members.includes(world.rank)) continue;
        const group = await world.newGroup(members);
        same(await group.allGatherObject(world.rank), members);
      }
    },
  },

  8: {
    async "a bfloat16 sum is the float32 sum, rounded once"(world) {
      // From 1/4 to 4, so that the float32 sum is exact in any order.
      const valuesOf = (rank) =>
        range(OWN_SIZES.scaled(100_000)).map((i) => 4 ** Math.sin(i * (rank + 1.5)));
      const inputs = range(8).map((rank) => fromBfloat16(toBfloat16(valuesOf(rank))));
      const sums = inputs.reduce((total, input) => total.map((sum, i) => sum + input[i]));
      const bits = toBfloat16(inputs[world.rank]);
      await world.allReduce(tensor(bits, { dtype: "bfloat16" }));
      assert.deepEqual(bits, toBfloat16(sums));
    },
  },
};

/** Gives each pitfall's value or failed assertion, by transport and name. */
export default function pitfalls({ size }) {
  return onEachTransport(async (world) => {
    const outcomes = {};
    for (const [name, run] of Object.entries(PITFALLS[size])) {
      outcomes[name] = await run(world).then(
        (value) => ({ value }),
        (error) => ({ error: error.stack }),
      );
    }
    return outcomes;
  });
}

export function hugeMessage({ rank }) {
  const bytes = 2 ** 31 + 8;
  const buffer = rank === 0 ? filled(bytes, 1) : Buffer.alloc(bytes);
  return onEachTransport(async (world) => {
    if (rank === 0) return world.send(buffer, 1);
    await world.recv(buffer.fill(0), 0);
    assertFilled(buffer, 1);
  });
}
