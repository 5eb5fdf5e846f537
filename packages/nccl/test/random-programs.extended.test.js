// Random programs of overlapping calls, streams, kernels, splits and aborts, on the doubles.
// `SEED=1000` starts from another seed.
import { expect, test } from "vitest";
import { run } from "./run.js";

const SEED = Number(process.env.SEED ?? 1);

test.each([
  [3, { firstSeed: SEED, withGloo: true }],
  [4, { firstSeed: SEED + 100, checkCalls: false }],
])("on %i ranks, %j, no result is wrong and no call hangs", async (size, args) => {
  const results = await run("random-programs", { size, args: { ...args, rounds: 10 } });
  expect(results).toEqual(Array(size).fill({ faults: [], communicators: 0 }));
});
