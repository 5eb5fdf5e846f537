// A loss reaches the ranks that share no sub-group with the lost one, as the same loss.
import { startRanks } from "@rankwise/core/testing";
import { expect, onTestFinished, test } from "vitest";
import { start } from "./faults/start.ts";

async function survivorsOf({ ranks }) {
  const outcomes = await Promise.all(ranks.slice(0, 3).map(({ outcome }) => outcome));
  const value = { causes: [{ lost: [3] }], ranks: [0, 1, 2] };
  for (const outcome of outcomes) expect(outcome).toMatchObject({ value, exitCode: 0 });
  return outcomes.map((outcome) => outcome.value);
}

test.for([
  { sync: false, withReason: true },
  { sync: true, withReason: true },
  { sync: true, withReason: false },
])("a mesh that loses a rank goes on by the manual's loop (%o)", async (args) => {
  const survivors = await survivorsOf(await start("mesh-ranks.js", "followManual", 4, args));
  expect(new Set(survivors.map(({ causes }) => causes[0].id)).size).toBe(1);
});

test("a rank on which mesh() fails frees those on which it did not", async () => {
  const module = new URL("faults/mesh-ranks.js", import.meta.url);
  const job = await startRanks(module, { name: "failInMesh", size: 4 });
  onTestFinished(() => job.stop());
  await survivorsOf(job);
});

test("an abort with a reason of its own stays an abort after a loss", async () => {
  const { ranks } = await start("mesh-ranks.js", "abortForOwnReason", 3);
  expect((await ranks[0].outcome).value).toMatchObject({
    code: "ERR_DIST_ABORTED",
    cause: expect.stringContaining("the disk is full"),
  });
});
