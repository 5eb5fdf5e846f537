// An error names the rank at fault, and not a bystander that its fault has stopped.
import { expect, test } from "vitest";
import { allSay, start as startIn } from "./faults/start.ts";

const start = async (name, args) => (await startIn("blame-ranks.js", name, 3, args)).ranks;
const valueOf = async (rank) => (await rank.outcome).value;

/** What the bystander saw, and then what the rank behind it did. */
async function chain(fault, reacts) {
  const ranks = await start("chain", { fault, reacts });
  await allSay(ranks, "grouped");
  for (const rank of ranks) rank.tell("strike");
  return [await ranks[1].heard("failed"), await valueOf(ranks[2])];
}

test.for(["exit", "close"])("a bystander's %s is put down to the killed rank", async (reacts) => {
  const [{ cause }, behind] = await chain("kill", reacts);
  expect(cause).toMatch(/^rank 0 .* was killed/);
  expect(behind).toMatchObject({ code: "ERR_DIST_PEER_LOST", cause, ranks: [], worldRanks: [0] });
});

test("a second rank that is killed is a fault of its own", async () => {
  const [, behind] = await chain("kill", "die");
  expect(behind).toMatchObject({ code: "ERR_DIST_PEER_LOST", ranks: [0], worldRanks: [1] });
});

test("a rank that exits over a mismatch takes the reason to its other groups", async () => {
  const [{ code, cause }, behind] = await chain("mismatch", "exit");
  expect(code).toBe("ERR_DIST_MISMATCH");
  expect(behind).toMatchObject({ code: "ERR_DIST_PEER_LOST", worldRanks: [1] });
  expect(behind.cause).toContain(cause);
});

test("a loss that a shrink has dealt with explains nothing later", async () => {
  const ranks = await start("exitAfterShrink");
  ranks[0].tell("strike");
  await ranks[2].heard("shrunk");
  ranks[1].tell("exit");
  expect(await valueOf(ranks[2])).toMatchObject({ code: "ERR_DIST_PEER_LOST", worldRanks: [1] });
});

test.for([
  [false, [2], /held up by rank 2:/],
  [true, [1], /rank 1 .* waits for rank 2 in the group of ranks 1, 2/],
])("a timeout follows the line of waiting (apart: %s)", async ([apart, blamed, pattern]) => {
  const ranks = await start("waitInLine", { apart, call: { timeoutMs: 100 } });
  await allSay(ranks.slice(1), "in line");
  ranks[0].tell("wait");
  expect(await valueOf(ranks[0])).toMatchObject({
    code: "ERR_DIST_TIMEOUT",
    ranks: blamed,
    cause: expect.stringMatching(pattern),
  });
});

test("a timeout names a member that never made the group", async () => {
  const [first, second] = await allSay((await start("groupNeverMade")).slice(1), "failed");
  expect(first.cause).toMatch(/rank 0 .* has not made this group/);
  expect(second).toMatchObject({ code: "ERR_DIST_TIMEOUT", ranks: [0], cause: first.cause });
});
