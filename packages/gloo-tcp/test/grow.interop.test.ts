// `grow()` through a real Redis server, which keeps the keys of one job for the next.
import { startRedis } from "rankwise-test-utils/redis";
import { expect, test } from "vitest";
import { admit, all, startJob } from "./grow/job.ts";

test("a newcomer to a job that has ended is told so, and the next job grows", async () => {
  const { url: initMethod } = await startRedis();
  const first = await startJob(2, 1, { initMethod });
  await all(first.members, "close");
  expect(await first.spares[0].join()).toMatchObject({
    message: expect.stringContaining("has ended"),
  });
  const next = await startJob(2, 1, { initMethod });
  await admit(next.members, next.spares[0]);
});
