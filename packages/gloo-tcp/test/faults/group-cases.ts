// The faults that can strike a group, each as a test that runs in any setting.
import { afterAll, afterEach, describe, expect, test } from "vitest";
import { allSay } from "./start.ts";
import { RankPool } from "./rank-pool.ts";

/** Short for a test, yet too long for a busy machine to reach by accident. */
const HEARTBEAT_TIMEOUT_MS = 2000;

/** Gives what the group's members saw, by their rank in it. `strike` hits the rank at fault. */
async function meet(setting, args, { strike = async (_job) => {}, isGone = false } = {}) {
  const { pool, ...rest } = setting;
  const ranks = await pool.begin({ ...rest, ...args });
  const members = setting.subgroup ? ranks.slice(1).toReversed() : ranks;
  const culprit = members[1];
  const worldRank = ranks.indexOf(culprit);
  const othersSaw = allSay(members.toSpliced(1, 1), "seen");
  await strike({ culprit, othersSaw });
  const others = await othersSaw;
  const own = isGone ? undefined : await culprit.heard("seen");

  const staying = isGone ? ranks.toSpliced(worldRank, 1) : ranks;
  for (const rank of staying) rank.tell("leave");
  const endings = await allSay(staying, "left");
  if (isGone) await pool.finish(worldRank);
  for (const { atClose } of endings) expect(atClose).toBe(null);
  const all = own ? others.toSpliced(1, 0, own) : others;
  return { setting, others, own, all, inWorld: endings.map(({ inWorld }) => inWorld), worldRank };
}

/** All of `seen` have one root cause, which later calls repeat, with stacks that start in the caller. */
function expectFailure(seen, code, patterns) {
  const { cause, ranks, worldRanks } = seen[0].first ?? {};
  for (const { recorded } of seen) {
    expect(recorded.slice(-2)).toEqual([code, code]);
    expect(recorded).not.toContain("pending");
  }
  for (const error of seen.flatMap(({ first, later }) => [first, later])) {
    expect(error).toMatchObject({ name: "DistError", code, cause, ranks, worldRanks });
    for (const pattern of patterns) expect(error.message).toMatch(pattern);
    expect(
      error.stack
        .match(/^ +at .*/gm)
        .slice(0, 2)
        .join(),
    ).toContain("group-ranks.js");
  }
}

function expectBlame({ others, worldRank }) {
  expect(others[0].first).toMatchObject({ ranks: [1], worldRanks: [worldRank] });
  expect(others[0].first.cause).toMatch(new RegExp(`rank ${worldRank}\\b`));
}

/** A lost rank fails every group that holds it. */
function expectLoss(result, pattern) {
  expectFailure(result.others, "ERR_DIST_PEER_LOST", [pattern]);
  expectBlame(result);
  for (const error of result.inWorld) {
    expect(error).toMatchObject({ code: "ERR_DIST_PEER_LOST", ranks: [result.worldRank] });
  }
}

/** Any other failure stays in its group. */
function expectContained({ setting, inWorld }) {
  if (setting.subgroup) expect(inWorld).toEqual(inWorld.map(() => null));
}

function expectNoFailure({ all, inWorld }) {
  expect(all).toMatchObject(all.map(() => ({ first: null, later: null })));
  expect(inWorld).toEqual(inWorld.map(() => null));
}

const signalled = (signal) => ({
  isGone: true,
  strike: ({ culprit }) => culprit.heard("looping").then(() => culprit.kill(signal)),
});

const mismatch = (args, patterns) => async (setting) => {
  const result = await meet(setting, args);
  expectFailure(result.all, "ERR_DIST_MISMATCH", patterns);
  expect(result.all[0].first.ranks).toContain(1);
  expect(result.all[0].first.worldRanks).toContain(result.worldRank);
  expectContained(result);
};

const MISMATCHES = {
  "lengths 8 and 7": [/\b8\b/, /\b7\b/],
  "lengths 1024 and 2048": [/1024/, /2048/],
  "a small and a huge tensor": [/\b8\b/, /3000000/],
  "one rank empty": [/\b8\b/, /\b0\b/],
  "float32 and int32": [/float32/, /int32/],
  "max and sum": [/max/, /sum/],
  "broadcast and allReduce": [/broadcast/, /allReduce/],
  labels: [/left/, /right/],
  "two roots": [/root\D*0/, /root\D*1/],
  "no root": [/root\D*0/, /root\D*1/],
  "roots of a reduce": [/root 0/, /root 2/],
  "roots of an object": [/broadcastObject\(root 0/, /broadcastObject\(root 1/],
  "a gathered block": [/expects 12 elements/, /sends 13 elements/],
  "a split of nothing": [/expects 0 elements/, /sends 12 elements/],
  "lists of one total": [/lengths hashing to/],
  "an inclusive and an exclusive scan": [/scan\(8 float32/, /scanExclusive\(8 float32/],
  "dtypes of indices": [/\bint32/, /uint32/],
  "dtypes of a varying call": [/allGatherVarying\(float32/, /allGatherVarying\(int32/],
  "a varying call and an object's": [/allToAllVarying\(uint8/, /allToAllObject/],
  "one rank's dtype in a ring": [/8 int32/, /8 float32/],
};

const wrongBuffer = (sent, received) =>
  mismatch({ scenario: "wrongBuffer", sent, received }, [`${sent}`, `${received}`]);

async function expectAbortion(setting, scenario) {
  const result = await meet(setting, { scenario });
  expectFailure(result.others, "ERR_DIST_ABORTED", [/out of patience/]);
  expectBlame(result);
  expect(result.own.later.code).toBe("ERR_DIST_ABORTED");
  expectContained(result);
}

const CASES = {
  async "a rank is killed in a loop of allReduce"(setting) {
    expectLoss(await meet(setting, { scenario: "loop" }, signalled("SIGKILL")), /was killed/);
  },

  async "a rank is frozen"(setting) {
    const args = { scenario: "loop", heartbeatTimeoutMs: HEARTBEAT_TIMEOUT_MS };
    expectLoss(await meet(setting, args, signalled("SIGSTOP")), /heartbeatTimeoutMs/);
  },

  async "a rank exits with an error"(setting) {
    expectLoss(
      await meet(setting, { scenario: "exit" }, { isGone: true }),
      /exited without closing/,
    );
  },

  async "a rank closes the group early"(setting) {
    const result = await meet(setting, { scenario: "closeEarly" });
    expectFailure(result.others, "ERR_DIST_PEER_LOST", [/closed/]);
    expectBlame(result);
    expect(result.own.first).toMatchObject({
      code: "ERR_DIST_ABORTED",
      cause: "the group has been closed",
    });
    expectContained(result);
  },

  async "a rank computes for longer than the heartbeat timeout"(setting) {
    const args = { scenario: "busy", heartbeatTimeoutMs: HEARTBEAT_TIMEOUT_MS };
    expectNoFailure(await meet(setting, args));
  },

  async "a rank never makes the call"(setting) {
    const strike = ({ culprit, othersSaw }) => othersSaw.then(() => culprit.tell("others failed"));
    const result = await meet(setting, { scenario: "absent" }, { strike });
    expectFailure(result.all, "ERR_DIST_TIMEOUT", [/barrier.*"earlier"/]);
    expectBlame(result);
    expectContained(result);
  },

  "a rank aborts the group": (setting) => expectAbortion(setting, "abort"),
  "a call's signal fires": (setting) => expectAbortion(setting, "signal"),

  async "a rank runs out of memory"(setting) {
    const result = await meet(setting, { scenario: "outOfMemory" });
    expectFailure(result.all, "ERR_DIST_BACKEND", [/could not allocate/]);
    expectBlame(result);
    expectContained(result);
  },

  async "a call is refused on every rank"(setting) {
    expectNoFailure(await meet(setting, { scenario: "refusal", everywhere: true }));
  },

  "a call is refused on one rank": mismatch({ scenario: "refusal" }, [/refused/]),
  "a receive buffer is too long": wrongBuffer(12, 13),
  "a receive buffer is too short": wrongBuffer(13, 12),
  "a receive buffer is far too short": wrongBuffer(3_000_000, 12),
  ...Object.fromEntries(
    Object.entries(MISMATCHES).map(([name, patterns]) => [
      `mismatch: ${name}`,
      mismatch({ scenario: "mismatch", mismatch: name }, patterns),
    ]),
  ),
};

/** Declares a test of each fault in one setting. Settings run side by side, since much is waiting. */
export function testGroupFaults(setting) {
  const { size, transport, sync, subgroup } = setting;
  const title = `${size} ranks, ${transport}, ${sync ? "Sync" : "async"}, ${subgroup ? "sub-group" : "world"}`;
  describe.concurrent(title, () => {
    const pool = new RankPool(size + Number(subgroup));
    afterEach(({ task }) => (task.result.state === "fail" ? pool.stop() : undefined));
    afterAll(() => pool.finish());
    for (const [name, run] of Object.entries(CASES)) {
      test(name, { concurrent: false }, () => run({ ...setting, pool }));
    }
  });
}
