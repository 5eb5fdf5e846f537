// The conformance suite on the doubles. tools/gpu's test runs all of it with one rank and with two.
import { CONFORMANCE_CASES } from "@rankwise/core/testing";
import { expect, test } from "vitest";
import { run } from "./run.js";

const ASYNC_CASES = CONFORMANCE_CASES.filter((name) => name.endsWith("(async)"));

test.each([
  ["the async cases on 3 ranks, beside gloo-tcp", 3, { names: ASYNC_CASES, withGloo: true }],
  ["all cases on 4 ranks, with checkCalls off", 4, { names: CONFORMANCE_CASES, checkCalls: false }],
])("%s", { timeout: 300_000 }, async (_, size, args) => {
  const results = await run("conformance", { size, args, timeoutMs: 280_000 });
  expect(results).toEqual(Array(size).fill({ cases: args.names.length, faults: [] }));
});
