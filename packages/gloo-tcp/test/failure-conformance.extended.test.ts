// The conformance suite's failure cases, over shared memory and over TCP alone.
import { FAILURE_CASES, runFailureConformance } from "@rankwise/core/testing";
import { expect, test } from "vitest";

const BACKEND = new URL("conformance/backend.js", import.meta.url);
const WRONG_BACKEND = new URL("conformance/wrong-backend.js", import.meta.url);

// A freeze is mostly a wait for the heartbeat timeout, so those cases run beside the others.
test.concurrent.for(
  ["shm", "tcp"].flatMap((transport) => [true, false].map((freezes) => ({ transport, freezes }))),
)("every failure gets its verdict: %o", async ({ transport, freezes }) => {
  const only = (name) => name.includes("freeze") === freezes;
  const results = await runFailureConformance(BACKEND, { args: { transport }, only });
  expect(results).toEqual(FAILURE_CASES.filter(only).map((name) => ({ name, faults: [] })));
});

test.for([
  ["code", "abort", /^rank 0: the verdict is .*ERR_DIST_BACKEND.*, not .*ERR_DIST_ABORTED/],
  ["ranks", "kill", /^rank 0: the verdict is .*ranks: \[ 2 \] }, not .*ranks: \[ 1 \]/],
  ["cause", "close", /^rank 2: the cause.* is 'seen by \d+', not 'seen by \d+'/],
  ["result", "mismatch: one rank's length", /^rank 0: the verdict is undefined/],
  ["spread", "mismatch: a send and its receive", /threw DistError: allReduce #2 .* disagree/],
  ["no shrink", "shrink: after a kill", /threw DistError: shrink .* no backend of this group/],
  ["split brain", "shrink: after a kill", /^rank 0: the shrunk group's ranks is \[ 2 \]/],
])("the suite finds a backend's defect: %s", async ([defect, picked, fault]) => {
  const name = `${picked} (Sync)`;
  const told = [];
  const results = await runFailureConformance(WRONG_BACKEND, {
    name: "defective",
    args: defect,
    only: (other) => other === name,
    onResult: (result) => told.push(result),
  });
  expect(results).toMatchObject([{ name }]);
  expect(results[0].faults[0]).toMatch(fault);
  expect(told).toEqual(results);
});

test("ranks that outlast timeoutMs are a finding, and the next case gets new ones", async () => {
  const results = await runFailureConformance(BACKEND, {
    args: { transport: "tcp" },
    only: (name) => name.startsWith("freeze"),
    timeoutMs: 200,
  });
  const killed = { faults: [expect.stringContaining("was ended by SIGKILL")] };
  expect(results).toMatchObject([killed, killed]);
});

// The suite does not wait on rank 0 here, so it first hears of a rank that has only lost it.
test.for([
  ["throws", "rank 0 threw Error: the device is full"],
  ["crashes", "rank 0 was ended by SIGTERM"],
])("the finding has the cause when one rank's device hook %s", async ([UPLOAD, cause]) => {
  const [{ faults }] = await runFailureConformance(WRONG_BACKEND, {
    name: "withBrokenDevice",
    env: (rank) => (rank === 0 ? { UPLOAD } : {}),
    only: (name) => name === "abort (async)",
  });
  expect(faults).toEqual([expect.stringContaining(cause)]);
});
