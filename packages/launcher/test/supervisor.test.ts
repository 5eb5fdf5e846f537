// Whom the supervisor kills and how it judges a job, in simulated time.
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Supervisor } from "../lib/cluster/supervisor.js";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const HOUR = 3_600_000;

/** Three workers, which are in a group as the members "0", "1" and "2". */
function job(onFailure = "continue") {
  const supervisor = new Supervisor({ onFailure, shutdownTimeoutMs: 30_000 });
  const kills = new Set();
  const node = { send: ({ localRank, reason }) => kills.add(`${localRank} ${reason}`) };
  const report = (localRank, type, rest = {}) =>
    supervisor.receive(node, { localRank, type, ...rest });
  supervisor.add(node, [0, 1, 2], false);
  for (const rank of [0, 1, 2]) report(rank, "joined", { member: `${rank}` });
  let time = 0;
  return {
    supervisor,
    node,
    report,
    fail: (rank, killed = false) =>
      report(rank, "failure", {
        failure: { summary: `${rank}`, worker: { time: time++, killed } },
      }),
    killsAfter: (ms) => {
      vi.advanceTimersByTime(ms);
      return [...kills];
    },
  };
}

test("a worker that is frozen when the others end gets the shutdown timeout to resume", () => {
  for (const resumes of [false, true]) {
    const { report, killsAfter } = job();
    report(2, "frozen");
    for (const rank of [0, 1]) report(rank, "success");
    expect(killsAfter(29_000)).toEqual([]);
    if (resumes) report(2, "resumed");
    expect(killsAfter(HOUR)).toEqual(resumes ? [] : ["2 frozen"]);
  }
});

test("a worker that outlasts the others may be paused", () => {
  const { report, killsAfter } = job();
  for (const rank of [0, 1]) report(rank, "success");
  killsAfter(5_000);
  report(2, "frozen");
  expect(killsAfter(HOUR)).toEqual([]);
});

test("all the survivors of a loss may be paused, even if one is killed meanwhile", () => {
  const { report, fail, killsAfter } = job();
  fail(0);
  killsAfter(5_000);
  for (const rank of [1, 2]) report(rank, "frozen");
  fail(1, true);
  expect(killsAfter(HOUR)).toEqual([]);
});

test("an expelled worker that has joined again is a member like any other", () => {
  const { report, killsAfter } = job();
  report(0, "shrunk", { lost: ["2"], expelled: ["2"] });
  report(2, "joined", { member: "3" });
  report(1, "shrunk", { lost: ["2"], expelled: ["2"] });
  for (const rank of [0, 1]) report(rank, "success");
  expect(killsAfter(HOUR)).toEqual([]);
});

test("a job that loses every worker has failed, though each was only killed or on a lost node", () => {
  const { supervisor, node, fail } = job();
  fail(0, true);
  supervisor.remove(node, { summary: "the node" });
  expect(supervisor.failure()).toEqual({ summary: "the node" });
});

test("a failed job is blamed on the failure that the group did not get over", () => {
  const { supervisor, node, report, fail, killsAfter } = job("replace");
  fail(0, true);
  report(1, "shrunk", { lost: ["0"], expelled: [] });
  supervisor.add(node, [0], true);
  for (const rank of [2, 1]) fail(rank);
  expect(killsAfter(0)).toEqual(["0 waiting"]);
  report(0, "success");
  expect(supervisor.failure().summary).toBe("2");
});
