// The backward rules at more sizes, and over TCP alone.
import { runRanks } from "@rankwise/core/testing";
import { describe, test } from "vitest";
import { declareChecks } from "../checks.js";

const ranks = new URL("ranks.js", import.meta.url);
for (const [size, sharedMemory] of [
  [2, false],
  [3, false],
  [4, true],
  [5, true],
] as const) {
  const results = await runRanks(ranks, { size, name: "suite", args: { sharedMemory } });
  describe(`${size} ranks, sharedMemory ${sharedMemory}`, () => declareChecks(test, results));
}
