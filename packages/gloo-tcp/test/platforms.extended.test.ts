// The backend in worker threads, without Linux's own system calls, and beside another release.
import { CONFORMANCE_CASES, runRanks, startRanks } from "@rankwise/core/testing";
import { expect, test } from "vitest";
import { SMALL_SIZES } from "./conformance/sizes.js";

const module = new URL("./platforms/ranks.js", import.meta.url);

test("conformance with a worker thread for each rank", async () => {
  const ranks = new URL("./conformance/ranks.js", import.meta.url);
  const results = await runRanks(ranks, { name: "conformance", size: 2, threads: true, args: {} });
  const passed = { cases: CONFORMANCE_CASES.length, failed: [] };
  expect(results).toMatchObject(Array(2).fill({ shm: passed, tcp: passed }));
});

test("conformance on the POSIX fallback", async () => {
  const env = { RANKWISE_FORCE_POSIX: "1" };
  const results = await runRanks(module, { name: "onPosix", size: 2, env });
  const passed = { failed: [], singleCopy: false };
  const shm = { ...passed, named: process.platform === "linux" };
  expect(results).toMatchObject(Array(2).fill({ shm, tcp: passed }));
});

test("ranks with different wire versions all refuse, and say which has which", async () => {
  const job = await startRanks(module, { name: "fromAnotherRelease", size: 3 });
  for (const { error } of await job.outcomes()) {
    expect(error?.code).toBe("ERR_DIST_RENDEZVOUS");
    expect(error?.message).toMatch(
      /rank 0 .* speaks version \d+, and rank 2 .* speaks version \d+. Install the same version/,
    );
  }
});

test("ranks with different sizes all refuse", async () => {
  const env = (rank) => (rank === 1 ? SMALL_SIZES.env : {});
  const ranks = new URL("./conformance/ranks.js", import.meta.url);
  const job = await startRanks(ranks, { name: "exchanges", size: 2, env, args: { calls: [] } });
  const refusal = {
    code: "ERR_DIST_RENDEZVOUS",
    message: expect.stringContaining("wire protocol"),
  };
  expect(await job.outcomes()).toMatchObject([{ error: refusal }, { error: refusal }]);
});
