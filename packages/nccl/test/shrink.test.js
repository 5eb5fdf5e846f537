// How the survivors of a failure get their communicator, on the doubles. None may be left over.
import { expect, test } from "vitest";
import { scenarios } from "./run.js";

const resultsOf = scenarios("shrinks", { size: 3 });

test.each([
  ["NCCL shrinks the old one", "byNccl", { result: [0, 2], shrinks: 1, inits: 0 }],
  [
    "also once the old group is closed",
    "afterOldGroupCloses",
    { result: [0, 2], shrinks: 1, inits: 0 },
  ],
  ["but only at the first collective", "neverUsed", { result: "unused", shrinks: 0, inits: 0 }],
  [
    "if one rank cannot keep it, all start afresh",
    "revokeFails",
    { result: [0, 2], shrinks: 0, inits: 1 },
  ],
])("%s", async (_, name, expected) => {
  expect(await resultsOf(name)).toEqual([expected, undefined, expected]);
});

test("if NCCL's shrink fails on one rank, the new group fails, and can be shrunk in turn", async () => {
  const [first, , third] = await resultsOf("shrinkFails");
  for (const survivor of [first, third]) {
    expect(survivor).toMatchObject({ result: ["ERR_DIST_BACKEND", [0, 2]], inits: 1 });
  }
});
