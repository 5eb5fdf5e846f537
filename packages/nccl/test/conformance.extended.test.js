// The whole conformance suite on the doubles. tools/gpu's test runs it with one rank and with two.
import { CONFORMANCE_CASES } from "@rankwise/core/testing";
import { expect, test } from "vitest";
import { run } from "./run.js";

test.each([
  [3, { withGloo: true }],
  [4, { checkCalls: false }],
])("%i ranks, with %j", { timeout: 300_000 }, async (size, args) => {
  const results = await run("conformance", { size, args, timeoutMs: 280_000 });
  expect(results).toEqual(Array(size).fill({ cases: CONFORMANCE_CASES.length, faults: [] }));
});
