// The conformance suite on the doubles. Each run takes a share of the cases, and together they take
// every case once. The extended tests run more at each size.
import { CONFORMANCE_CASES } from "@rankwise/core/testing";
import { expect, test } from "vitest";
import { run } from "./run.js";

// Cases come in pairs, async then Sync. An odd number of shares spreads both kinds over all sizes.
const share = (index, of) => CONFORMANCE_CASES.filter((_, position) => position % of === index);

test.each([
  [1, { names: [...share(0, 5), ...share(1, 5)] }],
  [2, { names: share(2, 5) }],
  [3, { names: share(3, 5), tensors: "host" }],
  [4, { names: share(4, 5), checkCalls: false }],
])("%i ranks", async (size, args) => {
  const results = await run("conformance", { size, args });
  expect(results).toEqual(Array(size).fill({ cases: args.names.length, faults: [] }));
});
