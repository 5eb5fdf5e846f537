// The conformance suite on the doubles. tools/gpu's test runs all of it with one rank and with two,
// the Sync cases on 4 ranks with checkCalls off, and the Sync failure cases with nccl() alone.
import { CONFORMANCE_CASES, runFailureConformance } from "@rankwise/core/testing";
import { doublesEnv } from "rankwise-test-utils/nccl-doubles";
import { expect, test } from "vitest";
import { DISTINCT_FAILURES, run } from "./run.js";

const isAsync = (name) => name.endsWith("(async)");
const ASYNC_CASES = CONFORMANCE_CASES.filter(isAsync);

test.each([
  ["the async cases on 3 ranks, beside gloo-tcp", 3, { names: ASYNC_CASES, withGloo: true }],
  ["the async cases on 4 ranks, with checkCalls off", 4, { names: ASYNC_CASES, checkCalls: false }],
])("%s", { timeout: 300_000 }, async (_, size, args) => {
  const results = await run("conformance", { size, args, timeoutMs: 280_000 });
  expect(results).toEqual(Array(size).fill({ cases: args.names.length, faults: [] }));
});

// These mostly wait for timeouts, so they run side by side.
test.concurrent.each([
  ["beside gloo-tcp, every failure", true, DISTINCT_FAILURES],
  ["with nccl() alone, every failure of an async call", false, DISTINCT_FAILURES.filter(isAsync)],
])("%s gets gloo-tcp's verdict", async (_, withGloo, names) => {
  const results = await runFailureConformance(new URL("ranks/backend.js", import.meta.url), {
    args: { withGloo },
    env: await doublesEnv(),
    only: (name) => names.includes(name),
  });
  expect(results).toEqual(names.map((name) => ({ name, faults: [] })));
});

test("on 12 ranks, checking a call takes two messages a rank, and not one to every rank", async () => {
  const env = (rank) => ({ LOCAL_RANK: "0", NCCL_HOSTID: `${rank}`, RANKWISE_HOST_ID: `${rank}` });
  const results = await run("lifecycle", { size: 12, name: "countCheckMessages", env });
  const total = (call) => results.reduce((sum, counts) => sum + counts[call], 0);
  expect([total("allReduce"), total("allToAll")]).toEqual([22, 22]);
});
