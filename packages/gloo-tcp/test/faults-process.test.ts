// Faults as a whole process meets them: signals, exits, warnings and vanishing buffers.
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { SMALL_SIZES } from "./conformance/sizes.js";
import { allSay, start as startIn } from "./faults/start.ts";

const start = (...args) => startIn("process-ranks.js", ...args);

async function afterPeerDies(name) {
  const [rank, peer] = (await start(name, 2)).ranks;
  await rank.heard("waiting");
  peer.tell("die");
  return rank.outcome;
}

test("the process lives when two calls reject and it catches only the first", async () => {
  expect(await afterPeerDies("twoRejections")).toMatchObject({
    value: "ERR_DIST_PEER_LOST",
    exitCode: 0,
    stderr: "",
  });
});

test("a failure that nobody saw is printed at exit, which is not 0", async () => {
  const { exitCode, stderr } = await afterPeerDies("neverLooks");
  expect(stderr).toMatch(/^rankwise: the program never saw this ERR_DIST_PEER_LOST: rank 1\b.*\n$/);
  expect(exitCode).toBe(1);
});

test("ranks that only sent learn of their mismatch by close(), once", async () => {
  const codes = await (await start("onlySends", 2)).results();
  expect(codes).toEqual([["ERR_DIST_MISMATCH"], ["ERR_DIST_MISMATCH"]]);
});

describe.each(["shm", "tcp"])("a script that forgets close(), over %s,", (transport) => {
  test("delivers an eager send even after it has exited", async () => {
    const job = await start("forgetsToClose", 2, { transport, count: 16_384, awaits: true });
    await job.ranks[0].outcome;
    job.ranks[1].tell("receive");
    expect((await job.results())[1]).toBe(true);
  });

  test("stays for a large send that it never awaited", async () => {
    const { env, bytes } = SMALL_SIZES;
    const job = await start(
      "forgetsToClose",
      2,
      { transport, count: 4 * bytes.kChunkBytes },
      { env },
    );
    await job.ranks[0].heard("sent");
    job.ranks[1].tell("receive");
    expect((await job.results())[1]).toBe(true);
  });
});

describe.each(["SIGINT", "SIGTERM"])("%s in a Sync call", (signal) => {
  /** Signals until it has an effect, since the rank cannot say when it is inside the call. */
  async function interrupt(handles) {
    const [rank, peer] = (await start("blocksInSync", 2, { signal, handles })).ranks;
    await rank.heard("blocking");
    const repeating = setInterval(() => rank.kill(signal), 100);
    const { value: peerSaw } = await peer.outcome;
    clearInterval(repeating);
    rank.tell("leave");
    return { ...(await rank.outcome), peerSaw };
  }

  test("ends a process that has no handler", async () => {
    const outcome = await interrupt(false);
    expect(outcome).toMatchObject({ signal, peerSaw: { code: "ERR_DIST_PEER_LOST", ranks: [0] } });
  });

  test("aborts the call, so that the program's handler can run", async () => {
    const aborted = {
      code: "ERR_DIST_ABORTED",
      ranks: [0],
      cause: expect.stringContaining(signal),
    };
    expect(await interrupt(true)).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining("handled"),
      value: aborted,
      peerSaw: aborted,
    });
  });
});

test("a handler that a signal has reached can wait in a Sync call", async () => {
  const job = await start("savesOnSignal", 2);
  await job.ranks[0].heard("listening");
  job.ranks[0].kill("SIGTERM");
  await job.ranks[0].heard("saving");
  // Twice the time after which a Sync call gives way to a signal that it takes for unhandled.
  await sleep(1000);
  job.ranks[1].tell("save");
  expect(await job.results()).toEqual([null, null]);
});

test.for(["removed", "raises again if alone"])(
  "a signal still ends a process whose listener: %s",
  async (listener) => {
    const [rank] = (await start("listensInPassing", 1, { listener })).ranks;
    await rank.heard("listening");
    rank.kill("SIGTERM");
    expect(await rank.outcome).toMatchObject({ signal: "SIGTERM" });
  },
);

test("a long wait says whom it is for, Sync or not", async () => {
  const job = await start("waitsLong", 3);
  await allSay(job.ranks.slice(0, 2), "failed");
  job.ranks[2].tell("others failed");
  const warning = (rank) =>
    expect.stringMatching(
      `^rankwise: rank ${rank} has waited \\d+ ms for rank 2 in barrier\\(label "slow"\\), collective #1\n$`,
    );
  expect((await job.outcomes()).map(({ stderr }) => stderr)).toEqual([warning(0), warning(1), ""]);
});

test("a rank that cannot use shared memory falls back to TCP, with one warning", async () => {
  const env = (rank) => ({ RANKWISE_SHM_DIR: rank === 1 ? "/nonexistent/shm" : undefined });
  const job = await start("sums", 3, {}, { env });
  expect(await job.results()).toEqual([3, 3, 3]);
  const warnings = (await job.outcomes()).map(({ stderr }) => stderr).join("");
  expect(warnings.match(/^.*TCP.*$/gm)).toEqual([expect.stringContaining("/nonexistent/shm")]);
});

test.for([
  ["transfer", 8, "shm"],
  ["transfer", 4_000_000, "shm"],
  ["transfer", 4_000_000, "tcp"],
  ["resize", 4_000_000, "shm"],
])("a buffer's %s in flight (%i elements, %s) is no crash", async ([change, count, transport]) => {
  const job = await start(
    "losesBuffer",
    2,
    { change, count, transport },
    { execArgv: ["--expose-gc"] },
  );
  await job.ranks[0].heard("changed");
  job.ranks[1].tell("changed");
  const expected = change === "resize" ? "ERR_DIST_INVALID_ARGUMENT" : true;
  expect(await job.results()).toEqual([expected, expected]);
});
