// How the benchmark reads its flags, and turns samples into the targets' results.
import { expect, test } from "vitest";
import { KiB, MiB, casesOf } from "../cases.js";
import { readPlan } from "../plan.js";
import { checkProbes } from "../probes.js";
import { secondsOf, speedUp } from "../ratios.js";
import { checkTargets } from "../target-results.js";

/** @import { Case } from "../cases.js" */
/** @import { TargetResult } from "../status.js" */

const CORES = 2;
const TIMES = { awaited: 1.1, fresh: 0.5, openmpi: 2, mpich: 3, gloo: 500 };

/**
 * Checks a plan as if every round took the usual time, unless `timeOf` gives another.
 * @param {(id: string, testCase: Case, scenario: object) => number | false} timeOf
 * @param {string[]} args
 * @returns {TargetResult[]}
 */
const pretend = (timeOf = () => false, args = ["--peers"]) =>
  checkTargets(
    readPlan(args, CORES).scenarios.map((scenario) => ({
      ...scenario,
      rows: casesOf(scenario).map((one) => ({
        ...one,
        seconds: Object.fromEntries(
          scenario.variants.map(({ id, name }) => [
            id,
            [timeOf(id, one, scenario) || (TIMES[name] ?? 1)],
          ]),
        ),
      })),
    })),
  );

/** @type {(results: TargetResult[]) => string[]} */
const misses = (results) =>
  results
    .filter(({ status }) => status === "MISSED")
    .map(({ target, measured }) => `${target}: ${measured}`);

/** @type {(...args: string[]) => string[]} */
const variantIds = (...args) => readPlan(args, CORES).scenarios[0].variants.map(({ id }) => id);

test("a ratio is the median of the rounds' ratios, against the best variant of any baseline", () => {
  const seconds = {
    sync: [1, 10, 4],
    "openmpi:bound": [9, 90, 9],
    "openmpi:unbound": [2, 20, 2],
    "mpich:bound": [9, 9, 9],
  };
  expect(speedUp({ seconds }, "sync", ["mpich", "openmpi"])).toBe(2);
  expect(speedUp({ seconds }, "sync", ["gloo"])).toBeUndefined();
  expect(secondsOf({ seconds }, "openmpi")).toBe(2);
});

test("an MPI runs bound too, but only if each rank can have a core", () => {
  const flag = "--contenders=bound,mpich";
  expect(variantIds(flag)).toEqual(["bound", "mpich:bound", "mpich:unbound"]);
  expect(variantIds(flag, "--ranks=4")).toEqual(["mpich:unbound"]);
  expect(() => variantIds("--contenders=bound", "--ranks=4")).toThrow("a core for each rank");
});

test("the full plan measures all that every target needs", () => {
  const results = pretend();
  const casesWith = (wanted) => results.filter(({ status }) => status === wanted);
  expect(casesWith("met")).toHaveLength(31);
  expect(casesWith("no target").map((result) => result.case)).toEqual([
    "2 ranks, one host, in a fresh process, allReduce of 8 B to 64 MiB",
    "2 ranks, one host, in a fresh process, geometric mean of 37 cases, 0 B to 64 MiB",
    "2 ranks, one host, input rewritten, Sync, geometric mean of 37 cases, 0 B to 64 MiB",
  ]);
  expect(results).toHaveLength(34);
});

test.each([
  ["allToAll", MiB, 0.8, ["0.9× MPI's speed: 0.800× (allToAll, 1 MiB)"]],
  ["barrier", 0, 0.8, []],
  ["barrier", 0, 0.4, ["0.5× MPI's speed: 0.400× (barrier, 0 B)"]],
])(
  "one MPI variant's %s of %i B in %d of our time is held to its floor",
  (op, bytes, time, missed) => {
    const timeOf = (id, one) =>
      id === "mpich:bound" && one.op === op && one.bytes === bytes && time;
    expect(misses(pretend(timeOf))).toEqual(missed);
  },
);

test("a way of calling is checked at its worst size of allReduce", () => {
  const timeOf = (id, { op, bytes }) =>
    id === "labelled" && op === "allReduce" && bytes === KiB && 1.2;
  expect(misses(pretend(timeOf))).toEqual(["within 1.15× Sync's time: 1.20× (allReduce, 1 KiB)"]);
});

test("an awaited call has more room below 64 KiB", () => {
  expect(misses(pretend((id) => id === "awaited" && 1.3))).toEqual([
    "within 1.15× Sync's time: 1.30× (allReduce, 64 MiB)",
    "within 1.15× Sync's time: 1.30×",
  ]);
});

test("on a crowded host, the awaited call must also keep up with Gloo", () => {
  const timeOf = (id, { bytes }, { crowded }) =>
    crowded && id === "awaited" && bytes === MiB && 1000;
  expect(misses(pretend(timeOf, ["--crowded"]))).toEqual([
    "1× Gloo's speed: 0.500× (allReduce, 1 MiB)",
  ]);
});

test("scan has a target of its own, and runs without Gloo", () => {
  const timeOf = (id, { op }) => id === "mpich:bound" && op === "scan" && 0.9;
  expect(misses(pretend(timeOf))).toEqual(["1× MPI's speed: 0.900×"]);
  expect(variantIds("--peers", "--ops=scan")).not.toContain("gloo");
  expect(() => readPlan(["--contenders=gloo", "--ops=scan"])).toThrow("Gloo has no scan");
});

test("a partial run does not pass for a whole one", () => {
  const results = pretend(undefined, ["--contenders=sync,mpich"]);
  expect(results.map(({ status }) => status)).toEqual(Array(6).fill("met (partial run)"));
});

test("each probe has a result", () => {
  const backlogs = {
    send: { bytesPerCall: KiB, overLinear: 1.5 },
    recv: { bytesPerCall: 500, overLinear: 9 },
  };
  const probes = { busyMs: null, idleShare: 0.01, extraMiB: 5, overLinear: 1.1, backlogs };
  const listener = { listenerShare: 0.03, messages: { listener: 1e5, fork: 2e5, ratio: 0.5 } };
  expect(misses(checkProbes({ ...probes, ...listener }))).toEqual([
    "needs no turn of the event loop: never finished",
    "under 2% of a core: 3.00%",
    "1× the rate of fork's channel: 0.500× (100 and 200 thousand a second)",
    "under 1 KiB each: 1024 B",
    "1.5× linear from 100,000: 9.00×",
  ]);
});

test.each(["--ops=allreduce", "--sizes=1G", "--ranks=1", "--rounds=0"])("%s is refused", (flag) => {
  expect(() => readPlan([flag])).toThrow(`${flag.split("=")[0]} takes`);
});
