// Data-parallel training that goes on in shrunk and grown groups.
import { runRanks, startRanks } from "@rankwise/core/testing";
import { describe, expect, test } from "vitest";
import { declareChecks } from "../checks.js";

const ranks = new URL("regroup.js", import.meta.url);

const results = await runRanks(ranks, { size: 3, args: "wasm" });
describe("regroup", () => declareChecks(test, results));

async function lossWhileJoining(size) {
  const job = await startRanks(ranks, { size, name: "lossWhileJoining" });
  return (await job.outcomes()).slice(1).map(({ value, error }) => error?.message ?? value);
}

test("a newcomer that meets a loss while it wraps gets the state from a survivor", async () => {
  expect(await lossWhileJoining(3)).toEqual([2, 2]);
});

test("a newcomer that outlives all who had the state does not train from scratch", async () => {
  expect(await lossWhileJoining(2)).toEqual([expect.stringMatching(/every rank that had the/)]);
});
