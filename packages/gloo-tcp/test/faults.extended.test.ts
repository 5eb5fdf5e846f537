// The faults that take long, or root: the other settings, large groups, and a full /dev/shm.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { testGroupFaults } from "./faults/group-cases.ts";
import { allSay, start } from "./faults/start.ts";

testGroupFaults({ size: 3, transport: "shm", sync: false, subgroup: true });
testGroupFaults({ size: 3, transport: "shm", sync: true, subgroup: true });
testGroupFaults({ size: 5, transport: "shm", sync: true, subgroup: false });
testGroupFaults({ size: 3, transport: "tcp", sync: false, subgroup: true });
testGroupFaults({ size: 3, transport: "tcp", sync: true, subgroup: false });
// Too many for every rank to be connected to every other.
testGroupFaults({ size: 11, transport: "tcp", sync: false, subgroup: false });

test.for(["SIGKILL", "SIGSTOP"])("12 ranks shrink after a %s", async (signal) => {
  const { ranks } = await start("shrink-ranks.js", "survive", 12, { heartbeatTimeoutMs: 3000 });
  await allSay(ranks, "working");
  ranks[5].kill(signal);
  for (const { outcome } of ranks.toSpliced(5, 1)) {
    expect((await outcome).value).toMatchObject({ lostRanks: [5], sum: 61 });
  }
});

/** A folder with only so much room, in a mount namespace that ends with the test. */
async function smallFolder(size) {
  const script = `mount -t tmpfs -o size=${size} tmpfs /dev/shm && echo ready && exec cat`;
  const holder = spawn("unshare", ["--mount", "sh", "-c", script]);
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, "data");
  return `/proc/${holder.pid}/root/dev/shm`;
}

test("a rank whose /dev/shm is too small falls back to TCP, with one warning", async () => {
  const folder = await smallFolder("16k");
  const env = (rank) => ({ RANKWISE_SHM_DIR: rank === 1 ? folder : undefined });
  const job = await start("process-ranks.js", "sums", 3, {}, { env });
  expect(await job.results()).toEqual([3, 3, 3]);
  expect((await job.outcomes()).map(({ stderr }) => stderr).join("")).toMatch(
    /^rankwise: rank 1 uses TCP instead of shared memory: .*No space left.*\n$/,
  );
});
