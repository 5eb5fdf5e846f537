// `shrink()` among real processes. The agreement itself is simulated in core's tests.
import { expect, test } from "vitest";
import { allSay, start } from "./faults/start.ts";

async function working(name, size, args = {}) {
  const { ranks } = await start("shrink-ranks.js", name, size, args);
  await allSay(ranks, "working");
  return ranks;
}

async function resultOf(rank) {
  const outcome = await rank.outcome;
  expect(outcome).toMatchObject({ error: undefined, exitCode: 0 });
  return outcome.value;
}

/** `members`, by world rank, all got the group of just them, and it works. */
async function expectGroup(ranks, members, fields = {}) {
  const sum = members.reduce((a, b) => a + b);
  for (const member of members) {
    expect(await resultOf(ranks[member])).toMatchObject({ ranks: members, sum, ...fields });
  }
}

test.for(["shm", "tcp"])("rank 0 dies with the store, over %s", async (transport) => {
  const ranks = await working("survive", 4, { transport, hostsStore: true });
  ranks[0].kill();
  await expectGroup(ranks, [1, 2, 3], { lostRanks: [0], lastCompleted: 3 });
});

test("one rank goes on if all the others are proven dead", async () => {
  const ranks = await working("survive", 3, { late: [0, 1] });
  for (const rank of ranks.slice(0, 2)) rank.kill();
  await expectGroup(ranks, [2], { lostRanks: [0, 1] });
});

test("a strict quorum counts the dead too", async () => {
  const ranks = await working("survive", 2, { quorum: "strict" });
  ranks[0].kill();
  expect(await resultOf(ranks[1])).toMatchObject({
    code: "ERR_DIST_NO_QUORUM",
    ranks: [0],
    message: expect.stringMatching(/1 of the 2 members that a strict quorum counts.* rank 0 died/),
  });
});

test("the lowest survivor dies during the shrink", async () => {
  const ranks = await working("survive", 4, { late: [3], child: [1, 2, 3] });
  ranks[0].kill();
  await allSay(ranks.slice(1, 3), "asked");
  ranks[1].kill();
  await ranks[1].outcome;
  ranks[3].tell("ask");
  await expectGroup(ranks, [2, 3], { lostRanks: [0, 1] });
});

test("a shrunk group shrinks again, and asking twice gives one group", async () => {
  const ranks = await working("surviveTwice", 4);
  ranks[1].kill();
  await allSay(ranks.toSpliced(1, 1), "working again");
  ranks[2].kill();
  await expectGroup(ranks, [0, 3], { lostRanks: [1], isSame: true });
});

test("lastCompleted is what the slowest survivor completed", async () => {
  const ranks = await working("runAhead", 3);
  ranks[2].kill();
  await expectGroup(ranks, [0, 1], { lastCompleted: 1 });
  expect((await resultOf(ranks[0])).sequence).toBe(3);
});

test("a sub-group's successor keeps its order, and outlives the world", async () => {
  const ranks = await working("shrinkSubgroup", 4);
  ranks[1].kill();
  await expectGroup(ranks, [3, 2], { lostRanks: [1] });
});

test("shrinking a healthy group brings the others out of their calls, and loses nobody", async () => {
  const { ranks } = await start("shrink-ranks.js", "shrinkUnprovoked", 3);
  await expectGroup(ranks, [0, 1, 2], { lostRanks: [], lastCompleted: 0 });
  expect((await resultOf(ranks[2])).interrupted).toMatchObject({
    code: "ERR_DIST_ABORTED",
    cause: expect.stringMatching(/^rank 0 .* it called shrink\(\)/),
  });
});

test("a frozen rank that wakes after the others have exited does not go on alone", async () => {
  const ranks = await working("survive", 3, { heartbeatTimeoutMs: 2000 });
  ranks[0].kill("SIGSTOP");
  await expectGroup(ranks, [1, 2], { lostRanks: [0] });
  ranks[0].kill("SIGCONT");
  expect(await resultOf(ranks[0])).toMatchObject({
    code: "ERR_DIST_NO_QUORUM",
    message: expect.stringContaining("1 of the 3 members not proven dead"),
  });
});

test("a live member that does not ask in time is left out", async () => {
  const ranks = await working("survive", 4, { late: [1], timeoutMs: 1500 });
  ranks[3].kill();
  await expectGroup(ranks, [0, 2], { lostRanks: [1, 3] });
  expect((await ranks[0].outcome).stderr).toMatch(/shrink on rank 0 .* waited 750 ms for rank/);
  ranks[1].tell("ask");
  expect(await resultOf(ranks[1])).toMatchObject({ code: "ERR_DIST_NO_QUORUM", ranks: [1] });
});

test("half of the living is no quorum", async () => {
  const ranks = await working("survive", 3, { late: [1], timeoutMs: 300 });
  ranks[2].kill();
  expect(await resultOf(ranks[0])).toMatchObject({
    code: "ERR_DIST_NO_QUORUM",
    ranks: [1],
    message: expect.stringContaining("1 of the 2 members not proven dead"),
  });
});

test.for([{ abort: true }, { abort: false }])("a shrink can be given up (%o)", async (args) => {
  const { ranks } = await start("shrink-ranks.js", "giveUp", 2, args);
  expect(await resultOf(ranks[0])).toMatchObject({
    code: "ERR_DIST_ABORTED",
    message: expect.stringContaining("enough"),
  });
});
