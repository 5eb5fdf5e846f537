// Many calls that wait long do not flood stderr.
import { expect, test } from "vitest";
import { start } from "./run.js";

test("many waiting receives share one line, which does not silence a collective's", async () => {
  const job = await start("losses", { size: 2, name: "neverSends" });
  const [{ stderr }] = await job.outcomes();
  expect(stderr.trimEnd().split("\n")).toEqual([
    expect.stringMatching(/^rankwise: rank 0 has waited \d+ ms for rank 1 in barrier.* #2$/),
    expect.stringMatching(/^rankwise: rank 0 has waited \d+ ms for rank 1 in recv.* 200 more/),
  ]);
});
