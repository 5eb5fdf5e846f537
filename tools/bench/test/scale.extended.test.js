// Costs that must not grow with the group, by count. Times are the benchmark's.
import { expect, test } from "vitest";
import { MiB } from "../cases.js";
import { most, runOnHosts } from "../scale/job.js";

test("a byte crosses between hosts once per host, and not once per rank", async () => {
  const bytes = 8 * MiB;
  const cases = ["allReduce", "broadcast"].map((op) => ({ op, bytes }));
  const reports = await runOnHosts({ hosts: 2, ranksPerHost: 3 }, cases);
  for (const index of cases.keys()) {
    const share = most(reports, ({ results }) => results[index].hostBytes) / bytes;
    expect(share).toBeGreaterThanOrEqual(1);
    expect(share).toBeLessThan(1.2);
  }
});

test("64 ranks get right results with few peers, messages and store requests each", async () => {
  const cases = [8, MiB].flatMap((bytes) =>
    ["allReduce", "broadcast"].map((op) => ({ op, bytes })),
  );
  const reports = await runOnHosts({ hosts: 8, ranksPerHost: 8 }, cases);
  const logW = Math.log2(reports.length);
  expect(most(reports, ({ peers }) => peers)).toBeLessThanOrEqual(4 * logW);
  expect(most(reports, ({ sharedBytes }) => sharedBytes)).toBeLessThan(3 * MiB);
  expect(most(reports, ({ results }) => results[0].messages)).toBeLessThanOrEqual(3 * logW);
  expect(most(reports.slice(1), ({ store }) => store.requests)).toBeLessThanOrEqual(4 * logW);
});
