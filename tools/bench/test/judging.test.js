// How the benchmark reads its flags, and turns samples into verdicts.
import { expect, test } from "vitest";
import { MiB, casesOf } from "../cases.js";
import { readPlan } from "../plan.js";
import { speedUp } from "../statistics.js";
import { judge } from "../targets.js";

/** The full plan, as if each contender took `timeOf(name, case)` in every round. */
const pretend = (timeOf, args = ["--peers"]) =>
  readPlan(args).sessions.map((session) => ({
    ...session,
    rows: casesOf(session).map((one) => ({
      ...one,
      seconds: Object.fromEntries(session.contenders.map((name) => [name, [timeOf(name, one)]])),
    })),
  }));

const TIMES = { sync: 1, awaited: 2, openmpi: 2, mpich: 3, gloo: 500 };
const PROBES = { busyMs: 9, idleShare: 0.01, extraMiB: 5, overLinear: 1.1 };

test("a ratio is the median of the rounds' ratios, against the faster rival", () => {
  const seconds = { sync: [1, 10, 4], openmpi: [2, 20, 2], mpich: [9, 9, 9] };
  expect(speedUp({ seconds }, "sync", ["mpich", "openmpi"])).toBe(2);
  expect(speedUp({ seconds }, "sync", ["gloo"])).toBeUndefined();
});

test("the full plan measures all that every target needs", () => {
  const verdicts = judge({ sessions: pretend((name) => TIMES[name]), probes: PROBES });
  expect(verdicts.map(({ verdict }) => verdict)).toEqual(Array(24).fill("met"));
});

test("one slow case misses the floor but not the mean, and is named", () => {
  const isSlow = (name, { op, bytes }) => name === "sync" && op === "allToAll" && bytes === MiB;
  const sessions = pretend((name, one) => (isSlow(name, one) ? 4 : TIMES[name]));
  const verdicts = judge({ sessions, probes: { ...PROBES, busyMs: null } });
  const missed = verdicts.filter(({ verdict }) => verdict === "MISSED");
  expect(missed.map(({ measured }) => measured)).toEqual([
    "0.500× (allToAll, 1 MiB)",
    "0.500× (allToAll, 1 MiB)",
    "never finished",
  ]);
});

test("a partial run does not pass for a whole one", () => {
  const sessions = pretend((name) => TIMES[name], ["--peers", "--ops=broadcast"]);
  expect(judge({ sessions }).map(({ verdict }) => verdict)).toEqual(
    Array(2).fill("met (partial run)"),
  );
});

test.each(["--ops=allreduce", "--sizes=1G", "--ranks=1", "--rounds=0"])("%s is refused", (flag) => {
  expect(() => readPlan([flag])).toThrow(`${flag.split("=")[0]} takes`);
});
