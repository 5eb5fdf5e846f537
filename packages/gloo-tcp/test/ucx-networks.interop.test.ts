// Jobs over UCX on several hosts, under the faults of real networks. The hosts are namespaces.
import { setTimeout as sleep } from "node:timers/promises";
import { ucxEnvironment } from "rankwise-test-utils/ucx";
import { test, vi } from "vitest";
import { all, startJob } from "./networks/job.ts";

Object.assign(process.env, ucxEnvironment());
// The tests spend most of their time asleep.
vi.setConfig({ maxConcurrency: 8 });

const UCX = { transport: "ucx" };
const LARGE = 2 ** 22;
const lost = ({ expect }, ranks, story) => ({
  code: "ERR_DIST_PEER_LOST",
  ranks,
  cause: expect.stringMatching(story),
});

test.concurrent("resets fail nothing while the job is idle", async (context) => {
  const { network, succeed } = await startJob(context, [0, 1], UCX);
  network.reset(0, 1);
  await sleep(1200);
  await network.heal();
  await succeed("step");
  await succeed("close");
});

test.concurrent.for([8, LARGE])(
  "resets amid sums of %i name the link, and shrink() keeps both ends",
  async (count, context) => {
    const { network, ranks, succeed } = await startJob(context, [0, 1], UCX);
    network.cut(0, 1);
    await succeed("beginLoop", count);
    network.reset(0, 1);
    await sleep(1000);
    await network.heal();
    const failure = lost(context, [0, 1], /the link between .* data in flight/);
    context.expect(await all(ranks, "wait")).toMatchObject([failure, failure]);
    context.expect(await all(ranks, "shrink")).toEqual([
      [0, 1],
      [0, 1],
    ]);
    await succeed("close");
  },
);

test.concurrent("an outage amid large sums is survived", async (context) => {
  const { network, ranks, succeed } = await startJob(context, [0, 1], UCX);
  await succeed("beginLoop", LARGE);
  network.cut(0, 1);
  await sleep(3000);
  await network.heal();
  const resumed = { longestMs: context.expect.toSatisfy((ms) => ms > 1500) };
  context.expect(await all(ranks, "stopLoop")).toEqual([resumed, resumed]);
  await succeed("close");
});

test.concurrent("a host that is cut off amid large sums is named, and the others go on", async (context) => {
  const { network, ranks, succeed } = await startJob(context, [0, 1, 2], {
    ...UCX,
    heartbeatTimeoutMs: 3000,
  });
  await succeed("beginLoop", LARGE);
  network.cut(2);
  const others = ranks.slice(0, 2);
  const failure = lost(context, [2], /has not answered/);
  context.expect(await all(others, "wait")).toMatchObject([failure, failure]);
  context.expect(await all(others, "shrink")).toEqual([
    [0, 1],
    [0, 1],
  ]);
  await succeed("close", undefined, others);
});
