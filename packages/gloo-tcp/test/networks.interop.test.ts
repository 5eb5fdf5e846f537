// Jobs on several hosts, under the faults of real networks. The hosts are namespaces, which need root.
import { execFileSync } from "node:child_process";
import { closeSync, constants, mkdtempSync, openSync, readSync, rmSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, test, vi } from "vitest";
import { all, startJob } from "./networks/job.ts";

// The tests spend most of their time asleep.
vi.setConfig({ maxConcurrency: 8 });

const SMALL = 8;
const LARGE = 2 ** 22;
const NO_QUORUM = { code: "ERR_DIST_NO_QUORUM" };

async function healAfter(network, ms) {
  await sleep(ms);
  await network.heal();
}

/** All the failures are the same loss. */
function expectLoss({ expect }, failures, ranks, story) {
  const cause = expect.stringMatching(story);
  expect(failures).toMatchObject(
    failures.map(() => ({ code: "ERR_DIST_PEER_LOST", ranks, cause })),
  );
  expect(new Set(failures.map((failure) => failure.cause)).size).toBe(1);
}

/** `close()` ends on every rank, and reports a loss where it cannot confirm that all was delivered. */
async function expectClosed({ expect }, ranks) {
  const ended = expect.toSatisfy((end) => end === "ok" || end.code === "ERR_DIST_PEER_LOST");
  expect(await all(ranks, "close")).toEqual(ranks.map(() => ended));
}

describe.concurrent.for([
  ["between two hosts", [0, 1]],
  ["on one host's loopback", [0, 0]],
  ["on a link that a third rank does not use", [0, 1, 2]],
])("a second of resets %s", ([, hosts]) => {
  const [near, far] = hosts;
  const options = { sharedMemory: false };

  test("fails nothing while the job is idle", async (context) => {
    const { network, succeed } = await startJob(context, hosts, options);
    network.reset(near, far);
    // Long enough for each idle connection to send a keep-alive, and so be reset.
    await healAfter(network, 1200);
    await succeed("step");
    await succeed("close");
  });

  test("with data in flight names the link, and shrink() keeps both ends", async (context) => {
    const { network, ranks, succeed } = await startJob(context, hosts, options);
    // The cut holds the first step's data in flight until the resets begin.
    network.cut(near, far);
    await succeed("beginLoop", SMALL);
    network.reset(near, far);
    await healAfter(network, 1000);
    expectLoss(context, await all(ranks, "wait"), [0, 1], /the link between .* data in flight/);
    context.expect(await all(ranks, "shrink")).toEqual(ranks.map(() => [...ranks.keys()]));
    await succeed("close");
  });
});

describe.concurrent.for(["living", "strict"])(
  "a firewall that refuses for good, %s quorum",
  (quorum) => {
    const options = { heartbeatTimeoutMs: 3000 };

    test("leaves neither half of a job going on", async (context) => {
      const { network, ranks, succeed } = await startJob(context, [0, 0, 1, 1], options);
      await succeed("beginLoop", SMALL);
      network.reset(0, 1);
      const failures = await all(ranks, "wait");
      expectLoss(context, failures.slice(0, 2), [context.expect.toBeOneOf([2, 3])], /not answered/);
      expectLoss(context, failures.slice(2), [context.expect.toBeOneOf([0, 1])], /not answered/);
      context
        .expect(await all(ranks, "shrink", { quorum }))
        .toMatchObject(Array(4).fill(NO_QUORUM));
    });

    test("leaves only the majority going on", async (context) => {
      const { network, ranks, succeed } = await startJob(context, [0, 1, 2], options);
      await succeed("beginLoop", SMALL);
      network.reset(0);
      expectLoss(context, (await all(ranks, "wait")).slice(1), [0], /has not answered/);
      const results = await all(ranks, "shrink", { quorum });
      context.expect(results).toMatchObject([NO_QUORUM, [1, 2], [1, 2]]);
    });
  },
);

test.concurrent.for([0, 1])(
  "a killed rank %i on another host is reported with no timeout, and the other goes on alone",
  async (victim, context) => {
    const { ranks, succeed } = await startJob(context, [0, 1]);
    const survivor = ranks[1 - victim];
    await succeed("beginLoop", SMALL);
    ranks[victim].kill();
    expectLoss(context, [await survivor.run("wait")], [victim], /was killed or crashed/);
    context.expect(await survivor.run("shrink")).toEqual([1 - victim]);
    await succeed("close", undefined, [survivor]);
  },
);

test.concurrent.for([
  ["cut", SMALL],
  ["cut", LARGE],
  ["unplug", SMALL],
  ["unplug", LARGE],
])(
  "an outage (%s) amid sums of %i elements, which ends 2 s before the timeout, is survived",
  async ([fault, count], context) => {
    // TCP's own back-off would try at 6.2 s, and then not until 12.6 s.
    const [outageMs, nextRetransmissionMs] = [7000, 12_600];
    const options = { heartbeatTimeoutMs: outageMs + 2000 };
    const { network, ranks, succeed } = await startJob(context, [0, 1, 2], options);
    await succeed("beginLoop", count);
    await sleep(200);
    network[fault](2);
    await healAfter(network, outageMs);
    const resumed = context.expect.toSatisfy(
      (ms) => ms > outageMs / 2 && ms < nextRetransmissionMs,
    );
    context.expect(await all(ranks, "stopLoop")).toEqual(ranks.map(() => ({ longestMs: resumed })));
    // A verdict on the outage would have come by then.
    await sleep(3500);
    await succeed("step");
    await succeed("close");
  },
);

test.concurrent.for([0, 2])(
  "host %i, which gets ACKs but no data, is the one named",
  async (deaf, context) => {
    const { network, ranks, succeed } = await startJob(context, [0, 1, 2], {
      heartbeatTimeoutMs: 3000,
    });
    const others = [0, 1, 2].toSpliced(deaf, 1);
    await succeed("beginLoop", SMALL);
    network.deafen(deaf);
    expectLoss(context, (await all(ranks, "wait")).toSpliced(deaf, 1), [deaf], /has not answered/);
    const results = await all(ranks, "shrink");
    context.expect(results).toMatchObject([others, others].toSpliced(deaf, 0, NO_QUORUM));
  },
);

describe.concurrent.for(["drop", "reset"])("a firewall that will %s what it forgets", (answer) => {
  const forget = (network) => network.forgetFlows(1, 2, answer);

  test("forgets nothing during a long computation", async (context) => {
    const { succeed } = await startJob(context, [0, 1], { prepare: forget });
    await succeed("compute", 4000);
    await succeed("step");
    await succeed("close");
  });

  test("forgets every idle connection at once, and they are made again", async (context) => {
    const { network, succeed } = await startJob(context, [0, 1]);
    forget(network);
    await succeed("compute", 4000);
    await succeed("step");
    await succeed("close");
  });

  test("forgets every connection just before close(), which still ends", async (context) => {
    const { network, ranks } = await startJob(context, [0, 1], { heartbeatTimeoutMs: 3000 });
    forget(network);
    await expectClosed(context, ranks);
  });
});

test.concurrent("close() ends though the network never comes back", async (context) => {
  const { network, ranks } = await startJob(context, [0, 1], { heartbeatTimeoutMs: 3000 });
  network.cut(0, 1);
  await expectClosed(context, ranks);
});

test.concurrent("a job that is stopped mid-call for longer than both timeouts goes on", async (context) => {
  const options = { heartbeatTimeoutMs: 3000, timeoutMs: 5000 };
  const { ranks, succeed } = await startJob(context, [0, 1, 1], options);
  const [late, ...waiting] = ranks;
  await succeed("beginStep", undefined, waiting);
  await sleep(200);
  for (const rank of ranks) rank.kill("SIGSTOP");
  await sleep(6000);
  for (const rank of ranks) {
    rank.kill("SIGCONT");
    await sleep(200);
  }
  await succeed("beginStep", undefined, [late]);
  await succeed("wait");
  await succeed("close");
});

/** A pipe so full that a write to its `descriptor` blocks. */
function fullPipe({ onTestFinished }) {
  const folder = mkdtempSync(join(tmpdir(), "rankwise-test-"));
  const path = join(folder, "pipe");
  execFileSync("mkfifo", [path]);
  const own = openSync(path, constants.O_RDWR | constants.O_NONBLOCK);
  const descriptor = openSync(path, "w");
  rmSync(folder, { recursive: true });
  onTestFinished(() => [own, descriptor].forEach((each) => closeSync(each)));
  const buffer = Buffer.alloc(2 ** 22, " ");
  writeSync(own, buffer);
  return { descriptor, read: () => buffer.toString("utf8", 0, readSync(own, buffer)).trim() };
}

test.concurrent("heartbeats go on while a warning waits for a blocked stderr", async (context) => {
  const pipe = fullPipe(context);
  // The warning is due at 5 s, and a silence from then would be judged by 8 s.
  const options = { heartbeatTimeoutMs: 2000, timeoutMs: 10_000, stderr: pipe.descriptor };
  const { ranks, succeed } = await startJob(context, [0, 1], options);
  await succeed("beginStep", undefined, [ranks[0]]);
  await sleep(8500);
  await succeed("beginStep", undefined, [ranks[1]]);
  await succeed("wait");
  context.expect(pipe.read()).toBe("");
  await vi.waitFor(() => context.expect(pipe.read()).toMatch(/rank 0 has waited/), 30_000);
  await succeed("close");
});
