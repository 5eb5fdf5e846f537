// The judge passes a real round, and notices each way of spoiling it.
import { beforeAll, expect, test } from "vitest";
import { METHODS, perform, range } from "../calls.js";
import { Crew } from "../crew.js";
import { judge } from "../judge.js";
import { planRound } from "../plan.js";
import { runRound } from "../round.js";

const plan = range(1000)
  .map((seed) => planRound(seed, { cuts: false }))
  .find(({ size, fault }) => size === 3 && fault.kind === "kill" && !("diesInShrink" in fault));
const survivor = (plan.fault.victim + 1) % 3;

let played;
beforeAll(async () => {
  const crew = new Crew();
  played = await runRound(plan, crew).finally(() => crew.dismiss());
});

test("a real round has no problem", () => expect([...judge(plan, played)]).toEqual([]));

test.for([
  ["hang", "a rank never ends", ({ result }) => result.hung.push(survivor)],
  ["crash", "a rank crashes", ({ ending }) => (ending.exit = "SIGSEGV")],
  ["leak", "a file is left", ({ result }) => result.leftFiles.push("ring")],
  ["leak", "a socket is left", ({ report }) => report.leaked.push("socket:[1]")],
  ["late", "an error is late", ({ failed }) => (failed.ms = 30_000)],
  ["wrong result", "data is wrong", ({ failed }) => (failed.isRight = false)],
  ["wrong result", "a spent buffer changes", ({ report }) => (report.wroteLate = true)],
  ["wrong result", "shrinks differ", ({ report }) => report.attempts[0].lastCompleted++],
  ["wrong error", "the code is wrong", ({ failed }) => (failed.error.code = "ERR_DIST_TIMEOUT")],
  ["wrong error", "a bystander is blamed", ({ failed }) => (failed.error.worldRanks = [survivor])],
  ["wrong error", "causes differ", ({ failed }) => (failed.error.cause = "another")],
])("%s: %s", ([kind, , spoil]) => {
  const result = structuredClone(played);
  const ending = result.endings[survivor];
  const { report } = ending;
  const failed = report.calls.find(({ index, error }) => error && plan.steps[index].group === 0);
  spoil({ result, ending, report, failed });
  expect(new Set([...judge(plan, result)].map(([found]) => found))).toEqual(new Set([kind]));
});

test.for(METHODS.filter((method) => method !== "barrier"))(
  "a %s that does nothing is wrong",
  async (method) => {
    const step = { method, dtype: "int32", count: 5, op: "sum", root: 0, shift: 1 };
    const idle = (rank) => ({ rank, size: 2, [method]() {}, recv() {} });
    expect(await Promise.all([0, 1].map((rank) => perform(idle(rank), step, 0)))).toContain(false);
  },
);
