// Many calls that wait long do not flood stderr.
import { expect, test } from "vitest";
import { start } from "./run.js";

test("many waiting receives share one line, which does not silence a collective's", async () => {
  const job = await start("losses", { size: 2, name: "neverSends" });
  const [{ stderr }] = await job.outcomes();
  // Which comes first depends on whether the supervisor looked between the two calls' starts.
  const lines = stderr
    .trimEnd()
    .replaceAll(/\d+ ms/g, "N ms")
    .split("\n")
    .toSorted();
  expect(lines).toEqual([
    expect.stringMatching(/^rankwise: rank 0 has waited N ms for rank 1 in barrier.* #2$/),
    expect.stringMatching(/^rankwise: rank 0 has waited N ms for rank 1 in recv.* 200 more/),
  ]);
});
