// The conformance suite on the doubles. The first four runs take a share of the cases each, and
// together every case once. The others take the calls that NCCL lacks. The extended tests run more.
import { CONFORMANCE_CASES } from "@rankwise/core/testing";
import { expect, test } from "vitest";
import { run } from "./run.js";

// Cases come in pairs, async then Sync. An odd number of shares spreads both kinds over all sizes.
const share = (index, of) => CONFORMANCE_CASES.filter((_, position) => position % of === index);

const asyncCases = (pattern) => share(0, 2).filter((name) => pattern.test(name));

test.each([
  [1, { names: [...share(0, 5), ...share(1, 5)] }],
  [2, { names: share(2, 5) }],
  [3, { names: share(3, 5), tensors: "host" }],
  [4, { names: share(4, 5), checkCalls: false }],
  [2, { names: asyncCases(/scan|WithIndex|Varying|probe/), tensors: "host" }],
  [2, { names: asyncCases(/(scan|WithIndex|Varying): empty|^probe|^messages/), withGloo: true }],
])("run %#, on %i ranks", async (size, args) => {
  const results = await run("conformance", { size, args });
  expect(results).toEqual(Array(size).fill({ cases: args.names.length, faults: [] }));
});
