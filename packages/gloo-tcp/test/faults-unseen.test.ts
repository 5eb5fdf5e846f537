// Failures that read alike: those with one cause are told once, and all others each.
import { expect, test } from "vitest";
import { allSay, start } from "./faults/start.ts";

async function failAlike(args) {
  const [rank, peer] = (await start("unseen-ranks.js", "failAlike", 2, args)).ranks;
  await rank.heard("called");
  peer.tell("strike");
  const { value, exitCode, stderr } = await rank.outcome;
  const printed = stderr.match(/(?<=^rankwise: the program never saw this )\w+/gm) ?? [];
  return { ...value, exitCode, printed };
}

test.for([
  ["mismatches", "ERR_DIST_MISMATCH", true],
  ["aborts", "ERR_DIST_ABORTED", false],
])("close() rejects with the second of two %s", async ([cause, code, readAlike]) => {
  expect(await failAlike({ cause, closes: true })).toMatchObject({
    codes: [code, code],
    readAlike,
    exitCode: 0,
    printed: [],
  });
});

test.for([
  ["mismatches", "ERR_DIST_MISMATCH"],
  ["refusals", "ERR_DIST_INVALID_ARGUMENT"],
])("the exit prints the second of two %s", async ([cause, code]) => {
  expect(await failAlike({ cause })).toMatchObject({
    codes: [code, undefined],
    exitCode: 1,
    printed: [code],
  });
});

test.for([
  ["an abort of their parent", "ERR_DIST_ABORTED"],
  ["a kill", "ERR_DIST_PEER_LOST"],
])("groups that fail by %s are told of once", async ([cause, code]) => {
  expect(await failAlike({ cause, closes: true })).toMatchObject({
    codes: [code, undefined],
    exitCode: 0,
    printed: [],
  });
});

test("a loss that was seen does not cover a group that is made later", async () => {
  const [[first, second]] = await (await start("unseen-ranks.js", "leaveEarlyTwice", 2)).results();
  expect(first).toMatchObject({ code: "ERR_DIST_PEER_LOST", ranks: [1] });
  expect(second).toMatchObject({ code: first.code, cause: first.cause });
});

test("one lost rank has one failureId, in every group and on every rank", async () => {
  const { ranks } = await start("unseen-ranks.js", "idsOfLoss", 3);
  const survivors = ranks.slice(0, 2);
  await allSay(survivors, "grouped");
  ranks[2].tell("strike");
  const outcomes = await Promise.all(survivors.map(({ outcome }) => outcome));
  const ids = outcomes.flatMap(({ value }) => value);
  expect(ids[0]).toBeTypeOf("bigint");
  expect(ids).toEqual(Array(8).fill(ids[0]));
});

test("two aborts have different failureIds, each the same on every rank", async () => {
  const byRank = await (await start("unseen-ranks.js", "idsOfAborts", 3)).results();
  const [first, second] = byRank[0];
  expect([typeof first, typeof second]).toEqual(["bigint", "bigint"]);
  expect(first).not.toBe(second);
  expect(byRank).toEqual(Array(3).fill([first, second]));
});
