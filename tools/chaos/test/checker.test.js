// The checker passes a real round, and notices each way of spoiling it.
import { beforeAll, expect, test } from "vitest";
import { METHODS, perform, range } from "../calls.js";
import { findProblems } from "../checker.js";
import { planRound } from "../plan.js";
import { RankPool } from "../pool.js";
import { runRound } from "../round.js";

const plan = range(10_000)
  .map((seed) => planRound(seed, { cuts: false }))
  .filter(({ newcomers }) => newcomers.length === 1 && !newcomers[0].fault)
  .find(({ size, fault }) => size === 3 && fault?.kind === "kill" && !("diesInShrink" in fault));
const survivor = (plan.fault.victim + 1) % 3;

let real;
beforeAll(async () => {
  const pool = new RankPool();
  real = await runRound(plan, pool).finally(() => pool.close());
});

test("a real round has no problem", () => expect([...findProblems(plan, real)]).toEqual([]));

test.for([
  ["hang", "a rank never ends", ({ result }) => result.hung.push(survivor)],
  ["crash", "a rank crashes", ({ outcome }) => (outcome.exit = "SIGSEGV")],
  ["leak", "a file is left", ({ result }) => result.leftFiles.push("ring")],
  ["leak", "a socket is left", ({ report }) => report.leaked.push("socket:[1]")],
  ["late", "an error is late", ({ failed }) => (failed.ms = 30_000)],
  ["wrong result", "data is wrong", ({ failed }) => (failed.isRight = false)],
  ["wrong result", "a settled call's buffer changes", ({ report }) => (report.wroteLate = true)],
  ["wrong result", "shrinks differ", ({ report }) => report.attempts[0].lastCompleted++],
  ["wrong error", "the code is wrong", ({ failed }) => (failed.error.code = "ERR_DIST_TIMEOUT")],
  [
    "wrong error",
    "a healthy rank is named",
    ({ failed }) => (failed.error.worldRanks = [survivor]),
  ],
  ["wrong error", "causes differ", ({ failed }) => (failed.error.cause = "another")],
  [
    "wrong error",
    "a killed rank is silent",
    ({ failed }) => (failed.error.message = "not answered"),
  ],
  ["wrong result", "a grown group sums wrongly", ({ joined }) => (joined.isRight = false)],
  ["wrong result", "grown groups differ", ({ joined }) => joined.members.reverse()],
  ["wrong result", "a newcomer is told otherwise", ({ joined }) => joined.changes[0].size++],
])("%s: %s", ([kind, , spoil]) => {
  const result = structuredClone(real);
  const outcome = result.outcomes[survivor];
  const { report } = outcome;
  const failed = report.calls.find(({ index, error }) => error && plan.steps[index].group === 0);
  spoil({ result, outcome, report, failed, joined: result.outcomes[3].report.growth });
  expect(new Set([...findProblems(plan, result)].map(([found]) => found))).toEqual(new Set([kind]));
});

test.for(["outage", "reset"])("a rank that is lost to a passing %s is an error", (kind) => {
  const problems = [...findProblems({ ...plan, fault: { ...plan.fault, kind } }, real)];
  expect(problems.map(([found]) => found)).toContain("wrong error");
});

test.for(METHODS.filter((method) => method !== "barrier"))(
  "a %s that does nothing is wrong",
  async (method) => {
    const step = { method, dtype: "int32", count: 5, op: "sum", root: 0, shift: 1 };
    const idle = (rank) => ({ rank, size: 2, [method]() {}, recv() {} });
    expect(await Promise.all([0, 1].map((rank) => perform(idle(rank), step, 0)))).toContain(false);
  },
);
