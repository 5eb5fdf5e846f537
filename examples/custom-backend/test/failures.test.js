// What the conformance suite leaves to a backend's own tests: its failures.
import { readdirSync } from "node:fs";
import { startRanks } from "@rankwise/core/testing";
import { expect, onTestFinished, test } from "vitest";
import { folderWith } from "rankwise-test-utils/folder";
import { WITH_TYPESCRIPT } from "../../test/node.js";

test("mismatches, a timeout and a killed rank are errors, and no file is left", async () => {
  const TMPDIR = folderWith({});
  const job = await startRanks(new URL("ranks.js", import.meta.url), {
    size: 2,
    execArgv: WITH_TYPESCRIPT,
    // tsx would keep its cache in TMPDIR, which must end up empty.
    env: { TMPDIR, TSX_DISABLE_CACHE: "1" },
  });
  onTestFinished(() => job.stop());
  for (const rank of job.ranks) {
    const mismatches = Array(3).fill("ERR_DIST_MISMATCH");
    expect(await rank.heard("codes")).toEqual([...mismatches, "ERR_DIST_TIMEOUT"]);
  }
  job.ranks[1].kill();
  const [survivor] = await job.outcomes();
  expect(survivor.value).toEqual({ code: "ERR_DIST_PEER_LOST", ranks: [1] });
  expect(readdirSync(TMPDIR)).toEqual([]);
});
