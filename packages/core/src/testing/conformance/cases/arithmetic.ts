// Cases for the edges of arithmetic: NaN, infinities, tiny and huge values, and inexact sums.
import { createHash } from "node:crypto";
import type { ReduceOpName } from "../../../reduce-op.js";
import type { DType } from "../../../tensor/dtype.js";
import { bytesOf } from "../arena.js";
import { LARGE, range } from "../trial.js";
import type { Case, Trial } from "../trial.js";
import { EPSILON, FLOATS, decode, generate, hash } from "../values.js";
import type { Value } from "../values.js";

/** An allReduce of values that the other cases avoid. A refusal of it is checked there. */
async function reduces(trial: Trial, dtype: DType, op: ReduceOpName, own: Value[], all: Value[]) {
  if (trial.refuses({ method: "allReduce", dtype, op })) return;
  await trial.call("allReduce", await trial.tensor(own, all, { dtype }), { op });
  await trial.verify(`${op} of ${dtype}`);
}

const SMALLEST = {
  float64: 2 ** -1074,
  float32: 2 ** -149,
  float16: 2 ** -24,
  bfloat16: 2 ** -133,
};

/** Sums values that round at every step, checks the result loosely, and gives a digest of its bits. */
async function inexactSum(trial: Trial, dtype: (typeof FLOATS)[number], count: number) {
  const inputOf = (rank: number, length: number) =>
    generate(dtype, length, (i) => hash(rank, i) / 3 ** 21);
  const arena = await trial.arena([{ before: inputOf(trial.rank, count) }], { dtype });
  await trial.call("allReduce", arena.tensors[0]);
  const result = await trial.release(arena);

  const checked = Math.min(count, 100);
  const inputs = range(trial.size).map((rank) => decode(dtype, inputOf(rank, checked)));
  const wrong = decode(dtype, result.subarray(0, checked)).findIndex((value, i) => {
    const sum = inputs.reduce((total, input) => total + Number(input[i]), 0);
    return !(Math.abs(Number(value) - sum) <= trial.size * EPSILON[dtype] * sum);
  });
  trial.equal(`the first wrong index in a sum of ${count} ${dtype}`, wrong, -1);
  return createHash("sha256").update(bytesOf(result)).digest("hex");
}

const INEXACT = FLOATS.flatMap((dtype) => [7, 1000, LARGE].map((count) => ({ dtype, count })));

export const arithmeticCases: Record<string, Case> = {
  async "min and max keep a NaN from any rank"(trial) {
    if (trial.departs("nan")) return;
    const { rank, size } = trial;
    // Each rank has a turn at each place of a vector, and every turn after the last rank's is clean.
    const turns = range(33 * (size + 1)).map((i) => i % (size + 1));
    const own = turns.map((turn) => (turn === rank ? NaN : rank + 1));
    for (const dtype of FLOATS) {
      for (const [op, clean] of [
        ["min", 1],
        ["max", size],
      ] as const) {
        const all = turns.map((turn) => (turn < size ? NaN : clean));
        await reduces(trial, dtype, op, own, all);
      }
    }
  },

  async "infinities and subnormals"(trial) {
    const { rank, size } = trial;
    const onLast = (value: number) => (rank === size - 1 ? value : 1);
    for (const dtype of FLOATS) {
      const tiny = SMALLEST[dtype];
      const own = [onLast(Infinity), onLast(-Infinity), onLast(NaN), tiny];
      await reduces(trial, dtype, "sum", own, [Infinity, -Infinity, NaN, size * tiny]);
      await reduces(trial, dtype, "max", [-Infinity, -tiny], [-Infinity, -tiny]);
      await reduces(trial, dtype, "min", [Infinity, tiny], [Infinity, tiny]);
    }
  },

  async "a float16 avg does not overflow on the way"(trial) {
    if (trial.departs("halfAccumulation")) return;
    await reduces(trial, "float16", "avg", [60_000, -60_000], [60_000, -60_000]);
  },

  async "an integer avg is the exact mean, truncated toward zero"(trial) {
    if (trial.departs("integerAvg")) return;
    const nearlyOne = trial.rank === 0 ? 0n : 1n;
    for (const bits of [8, 16, 32, 64] as const) {
      const half = 1n << BigInt(bits - 1);
      const signed = [half - 1n, -half];
      await reduces(trial, `int${bits}`, "avg", [...signed, -nearlyOne], [...signed, 0n]);
      await reduces(trial, `uint${bits}`, "avg", [2n * half - 1n, nearlyOne], [2n * half - 1n, 0n]);
    }
  },

  async "an inexact sum has the same bits on every rank and every time"(trial) {
    const digests: string[] = [];
    for (const { dtype, count } of INEXACT) {
      if (trial.refuses({ method: "allReduce", dtype, op: "sum" })) continue;
      digests.push(await inexactSum(trial, dtype, count));
      if (trial.departs("sumOrder")) continue;
      await trial.delay(digests.length % trial.size, 1);
      const again = await inexactSum(trial, dtype, count);
      trial.equal(`the digest of a repeated sum of ${count} ${dtype}`, again, digests.at(-1));
    }
    // Through a tensor, since a backend may have no objects.
    const own = digests.map((digest) => Number.parseInt(digest.slice(0, 6), 16));
    await trial.call("broadcast", await trial.tensor(own), 0);
    await trial.verify("digests of rank 0's sums against this rank's");
  },
};
