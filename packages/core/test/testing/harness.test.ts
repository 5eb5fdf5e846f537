// The harness starts ranks that can meet, tells how each ended, and leaves none behind.
import { runRanks, startRanks } from "@rankwise/core/testing";
import { describe, expect, test } from "vitest";

const module = new URL("./ranks.js", import.meta.url);

function expectGone(ranks) {
  for (const { pid } of ranks) expect(() => process.kill(pid, 0)).toThrow(/ESRCH/);
}

describe.each([false, true])("with threads: %s", (threads) => {
  test("ranks form a group, and get their arguments and variables", async () => {
    const args = new Map([[1n, Float32Array.of(2)]]);
    const env = (rank) => ({ COLOR: rank === 0 ? "red" : undefined });
    expect(await runRanks(module, { size: 2, args, env, threads })).toEqual([
      { rank: 0, size: 2, args, color: "red" },
      { rank: 1, size: 2, args, color: undefined },
    ]);
  });

  test("each rank's result, error or exit status is given", async () => {
    const job = await startRanks(module, { size: 3, name: "endDifferently", threads });
    expect(await job.outcomes()).toMatchObject([
      { returned: true, value: "fine", exitCode: 0, stderr: "rank 0 was here\n" },
      { returned: false, error: { code: "ERR_DIST_TIMEOUT", ranks: [2] }, exitCode: 1 },
      { returned: false, error: undefined, exitCode: 7 },
    ]);
    await expect(job.results()).rejects.toThrow(/2 of 3 ranks failed.*too late.*exited with 7/s);
  });

  test("a test talks to one rank and kills another", async () => {
    const job = await startRanks(module, { size: 2, name: "converse", threads });
    const { ranks } = job;
    for (const rank of ranks) expect(await rank.heard("ready")).toBe(rank.pid);
    ranks[0].tell("go", 5);
    ranks[1].kill();
    expect(await job.outcomes()).toMatchObject([
      { value: 5 },
      { returned: false, signal: threads ? null : "SIGKILL" },
    ]);
    await expect(ranks[1].heard("more")).rejects.toThrow(/"more" was never told: rank 1/);
  });
});

test("a rank that does not end is killed at the timeout", async () => {
  const job = await startRanks(module, { size: 1, name: "linger", timeoutMs: 300 });
  await expect(job.outcomes()).rejects.toThrow(/killed after 300 ms.*rank 0 was ended by SIGKILL/s);
  expectGone(job.ranks);
});

test("stop reaps even a frozen rank", async () => {
  const job = await startRanks(module, { size: 1, name: "converse" });
  await job.ranks[0].heard("ready");
  job.ranks[0].kill("SIGSTOP");
  await job.stop();
  expectGone(job.ranks);
});

test("a missing function is named", async () => {
  await expect(runRanks(module, { size: 1, name: "nope" })).rejects.toThrow(/no function "nope"/);
});
