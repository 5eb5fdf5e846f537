// Every way of making a call takes the one path, with all of its checks.
import { availableParallelism } from "node:os";
import { runRanks, startRanks } from "@rankwise/core/testing";
import { expect, test } from "vitest";
import { testWays } from "./conformance/sized-tests.js";
import { SMALL_SIZES } from "./conformance/sizes.js";

const module = new URL("./conformance/ways.js", import.meta.url);

testWays(SMALL_SIZES);

test.runIf(process.platform === "linux" && availableParallelism() > 1).each([
  [true, "2"],
  [false, "1"],
])("ranks that are bound (apart: %s) have %s cores between them", async (apart, cores) => {
  const counted = await runRanks(module, { name: "bound", size: 2, args: { apart } });
  expect(counted).toEqual([cores, cores]);
});

test.concurrent("2,000 receives that wait, and share a signal, print one line", async () => {
  const [{ stderr }] = await (await startRanks(module, { name: "manyWait", size: 1 })).outcomes();
  expect(stderr).toMatch(
    /^rankwise: rank 0 has waited \d+ ms for rank 0 in recv.* 1999 more pending\n$/,
  );
});

test.concurrent("the recorder does not count a pause as part of the next call", async () => {
  const [call] = await runRanks(module, { name: "failsAfterPause", size: 1 });
  expect(call).toMatchObject({ method: "recv", code: "ERR_DIST_TIMEOUT" });
  // The clock behind a burst's starts may be a tick or two out.
  expect(call.startedAt).toBeGreaterThan(call.before - 30);
  expect(call.durationMs).toBeGreaterThan(100 - 30);
  expect(call.durationMs).toBeLessThan(call.after - call.before + 30);
});
