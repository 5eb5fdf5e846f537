// Listeners and probes, the hints of a timeout, and a rank's place on its host.
import { runRanks, startRanks } from "@rankwise/core/testing";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { allSay, start } from "./faults/start.ts";
import { SCENARIOS } from "./services/scenarios.js";

const MODULE = new URL("services/ranks.js", import.meta.url);

describe.for(["shm", "tcp"])("over %s", (transport) => {
  let job;
  beforeAll(async () => {
    job = await startRanks(MODULE, { name: "runScenarios", size: 3, args: { transport } });
    for (const rank of job.ranks) rank.tell("go");
  });
  afterAll(() => job.stop());

  test.for(Object.keys(SCENARIOS))("%s", async (name) => {
    expect(await allSay(job.ranks, name)).toEqual([null, null, null]);
  });

  test("the ranks end with no failure unseen, and no listener was warned of", async () => {
    for (const { exitCode, stderr } of await job.outcomes()) {
      expect(exitCode).toBe(0);
      expect(stderr).not.toMatch(/messages|probe/);
    }
  });
});

test("a listener throws when a rank is killed, and another works after shrink()", async () => {
  const { ranks } = await start(MODULE, "listenAcrossKill", 3);
  for (const { outcome } of ranks.slice(0, 2))
    expect((await outcome).value).toEqual({
      code: "ERR_DIST_PEER_LOST",
      ranks: [2],
      value: "again",
    });
});

test("process.exit(0) closes a group that has only a listener pending", async () => {
  const { ranks } = await start(MODULE, "exitWhileListening", 2);
  expect(await ranks[0].outcome).toMatchObject({ value: true, exitCode: 0 });
});

test("local ranks count the group's members on a host, in the group's order", async () => {
  // oxfmt-ignore
  expect(await runRanks(MODULE, { name: "onHosts", size: 3 })).toEqual([
    { places: [[0, 2], [1, 2], [0, 2]], neighbours: [0, 2] },
    { places: [[0, 1], [0, 1], [0, 1]], neighbours: [1] },
    { places: [[1, 2], [0, 2], [1, 2]], neighbours: [0, 2] },
  ]);
});
