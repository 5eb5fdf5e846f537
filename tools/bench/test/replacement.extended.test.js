// The replacement benchmark's own job, in which every worker is killed in turn. Times are the benchmark's.
import { expect, test } from "vitest";
import { runBareJob } from "../replacement/jobs.js";

test("a job outlives all its first workers, and every replacement is timed", async () => {
  const { delays, allReduceMicros, growMicros } = await runBareJob(2, 4);
  expect(delays).toHaveLength(4);
  for (const time of [...delays, allReduceMicros, growMicros]) expect(time).toBeGreaterThan(0);
});
