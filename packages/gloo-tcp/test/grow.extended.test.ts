// `grow()` and `join` among real processes. Core's tests check the commit protocol case by case.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { runRanks } from "@rankwise/core/testing";
import { folderWith } from "rankwise-test-utils/folder";
import { describe, expect, test, vi } from "vitest";
import {
  WAIT,
  admit,
  all,
  expectCleanExit,
  expectGroup,
  growInVainUntil,
  startJob,
} from "./grow/job.ts";

test("with nobody waiting, grow() is one collective, and gives null", async () => {
  const { members } = await startJob(2, 0);
  expect(await all(members, "grow")).toEqual([null, null]);
  expect(await all(members, "sequence")).toEqual([1, 1]);
  expect(await all(members, "grow", { timeoutMs: 100 })).toEqual([null, null]);
  // No close(): watching for newcomers keeps no process alive.
  await expectCleanExit(members);
});

test("each rank keeps its own timeoutMs across grow() and shrink()", async () => {
  const { members, spares } = await startJob(2, 1);
  await members[0].run("timeoutMs", 700_000);
  await members[1].run("timeoutMs", Infinity);
  await admit(members, spares[0], { timeoutMs: 800_000 });
  expect(await all([...members, ...spares], "timeoutMs")).toEqual([700_000, Infinity, 800_000]);
  await members[0].run("timeoutMs", 900_000);
  spares[0].kill("SIGKILL");
  await spares[0].outcome;
  expect(await all(members, "shrink")).toMatchObject([{ size: 2 }, { size: 2 }]);
  expect(await all(members, "timeoutMs")).toEqual([900_000, Infinity]);
});

test("many newcomers join, after the members, and all have the same recovery", async () => {
  const { members, spares, listed } = await startJob(2, 4);
  const waiting = new Map(spares.map((spare) => [spare, spare.join()]));
  await Promise.all(spares.map(listed));
  const group = [...members];
  // One call takes them all, unless the machine is so busy that some answer late.
  while (waiting.size > 0) {
    const [lastCompleted] = await all(group, "sequence");
    const results = await all(group, "grow", WAIT);
    const { size } = results[0];
    const joinedRanks = [...Array(size).keys()].slice(group.length);
    while (results.length < size) {
      const joins = [...waiting].map(async ([spare, joining]) => [spare, await joining]);
      const [spare, result] = await Promise.race(joins);
      waiting.delete(spare);
      group[result.rank] = spare;
      results.push(result);
    }
    const recovery = { joinedRanks, lostRanks: [], lastCompleted };
    const expected = group.map((_, rank) => ({ rank, size, ...recovery }));
    expect(results.toSorted((a, b) => a.rank - b.rank)).toEqual(expected);
  }
  await expectGroup(group);
  await expectCleanExit(group);
});

test("every member can be replaced in turn, and the store keeps only the last rounds", async () => {
  const { store, members, spares } = await startJob(2, 5);
  let group = members;
  for (const spare of spares) {
    const [oldest, survivor] = group;
    oldest.kill();
    expect(await survivor.run("members")).toMatchObject({ code: "ERR_DIST_PEER_LOST" });
    expect(await survivor.run("shrink")).toMatchObject({ lostRanks: [0], joinedRanks: [] });
    await admit([survivor], spare);
    group = [survivor, spare];
  }
  await vi.waitFor(async () => {
    const rounds = (await store.listKeys()).join().match(/grow\/\d+/g);
    expect(new Set(rounds).size).toBeLessThanOrEqual(3);
  }, WAIT.timeoutMs);
  await expectCleanExit(group);
});

test("a job that grows and shrinks lets its old groups go", async () => {
  const options = { name: "keepsOldGroups", size: 1, execArgv: ["--expose-gc"] };
  expect(await runRanks(new URL("grow/ranks.js", import.meta.url), options)).toEqual([false]);
});

test("a variable makes a group of one elastic, and the launcher is told who comes and goes", async () => {
  const events = join(folderWith({}), "events");
  const env = { RANKWISE_ELASTIC: " True ", RANKWISE_EVENT_FILE: events };
  const { members, spares } = await startJob(1, 1, { env, init: {} });
  await admit(members, spares[0]);
  members[0].kill();
  await spares[0].run("shrink");
  const lines = readFileSync(events, "utf8").trim().split("\n");
  const told = lines.map((line) => JSON.parse(line));
  const [first, second, third] = told.filter(({ event }) => event !== "failed");
  expect([first.event, second.event]).toEqual(["joined", "joined"]);
  expect(third).toEqual({ event: "shrunk", lost: [first.member], expelled: [] });
});

test("a group grows through a file, which its last process removes", async () => {
  const path = join(folderWith({}), "store");
  const { members, spares } = await startJob(2, 1, { initMethod: pathToFileURL(path).href });
  await admit(members, spares[0]);
  await all([...members, ...spares], "close");
  await expectCleanExit([...members, ...spares]);
  expect(existsSync(path)).toBe(false);
});

test("of two groups that both take a newcomer's request, one gets it", async () => {
  const { store, members, spares, listed, growOneRound } = await startJob(1, 2);
  const [rival, newcomer] = spares;
  await rival.run("init", { elastic: true, rank: 0, worldSize: 1 });
  const joining = newcomer.join();
  await listed(newcomer);
  const requests = await store.get("rankwise/grow/requests");
  await Promise.all([joining, members[0].run("grow", WAIT)]);
  await store.set("rankwise/grow/requests", requests);
  expect(await growOneRound([rival])).toEqual([null]);
  await expectGroup([...members, newcomer]);
});

test("a sub-group cannot grow, and a group that is not elastic finds nobody", async () => {
  const { members, spares } = await startJob(2, 1, { init: {} });
  expect(await members[0].run("grow", WAIT)).toBe(null);
  expect((await all(members, "growSubgroup"))[0]).toMatchObject({ code: "ERR_DIST_UNSUPPORTED" });
  expect(await spares[0].join({ timeoutMs: 300 })).toMatchObject({
    code: "ERR_DIST_RENDEZVOUS",
    message: expect.stringContaining("was started with elastic: true"),
  });
});

describe("the group goes on if a newcomer", () => {
  test.for([
    [{ token: "another" }, "tokens differ"],
    [{ name: "other" }, "backends differ"],
    [{ fault: ["throw", "before", "cards"] }, "it has no GPU"],
  ])("has %j, and that is told why it cannot join", async ([options, why]) => {
    const { members, spares } = await startJob(2, 2);
    expect(await growInVainUntil(members, spares[0].join(options))).toMatchObject({
      code: "ERR_DIST_RENDEZVOUS",
      message: expect.stringContaining(why),
    });
    await admit(members, spares[1]);
  });

  test("has another version, or writes junk", async () => {
    const { store, members, growOneRound } = await startJob(2, 0);
    const request = { version: 99, nonce: "ab", round: 0, retries: 0, backends: [] };
    await store.append("rankwise/grow/requests", `null\n{"nonce\n${JSON.stringify(request)}\n`);
    expect(await growOneRound()).toEqual([null, null]);
    expect(String(await store.get("rankwise/grow/0/reply/ab"))).toContain("versions differ");
    await expectGroup(members);
  });

  test("dies while it waits", async () => {
    const { members, spares, listed } = await startJob(2, 2);
    spares[0].send("init", { join: true });
    await listed(spares[0]);
    spares[0].kill();
    await spares[0].outcome;
    await admit(members, spares[1]);
    await expectCleanExit([...members, spares[1]]);
    const story = process.platform === "linux" ? "has exited" : "did not answer";
    expect((await members[0].outcome).stderr).toContain(`pid ${spares[0].pid}) ${story}`);
  });

  test("is stopped while it waits, and that joins once it runs again", async () => {
    const { members, spares, listed, growOneRound } = await startJob(2, 1);
    const joining = spares[0].join();
    await listed(spares[0]);
    spares[0].kill("SIGSTOP");
    expect(await growOneRound()).toEqual([null, null]);
    spares[0].kill("SIGCONT");
    await Promise.all([joining, all(members, "grow", WAIT)]);
    await expectGroup([...members, ...spares]);
  });

  test.for([
    ["die", "before", "cards"],
    ["die", "after", "cards"],
    ["stop", "after", "cards"],
    ["stop", "after", "connected"],
  ])("is made to %s %s the exchange of %s", async (fault) => {
    const { members, spares } = await startJob(2, 2);
    spares[0].send("init", { join: true, fault });
    await growInVainUntil(members, spares[0].heard("fault"));
    await expectGroup(members);
    await admit(members, spares[1]);
    await all([...members, spares[1]], "close");
    await expectCleanExit([...members, spares[1]]);
  });
});

describe("the members end in one group if", () => {
  /** What a program does: it shrinks whichever group fails. */
  async function recover(process, result) {
    const failure = result.code ? result : await process.run("members");
    expect(failure).toMatchObject({ code: "ERR_DIST_PEER_LOST" });
    return process.run("shrink");
  }

  // A round's collectives carry the members' addresses, the plan, the vote and the commit.
  const methods = ["gatherObject", "broadcastObject", "allReduce", "barrier"];
  test.for(methods.flatMap((method) => [0, 2].map((victim) => [victim, method])))(
    "member %i dies at the round's %s",
    async ([victim, method]) => {
      const { members, spares } = await startJob(3, 1);
      const survivors = members.toSpliced(victim, 1);
      await members[victim].run("sabotage", { method, how: "die" });
      members[victim].send("grow", WAIT);
      await Promise.all([
        spares[0].join().then((result) => result.size === 3 || recover(spares[0], result)),
        ...survivors.map(async (member) => {
          const { size } = await recover(member, await member.run("grow", WAIT));
          if (size < 3) await member.run("grow", WAIT);
        }),
      ]);
      await expectGroup([...survivors, ...spares]);
    },
  );

  test("the last barrier fails on one, when the others have passed it", async () => {
    const { members, spares } = await startJob(3, 1);
    await members[1].run("sabotage", { method: "barrier", how: "fail" });
    await admit(members, spares[0]);
  });

  test("one is held up before it votes", async () => {
    const { members, spares } = await startJob(2, 1);
    await members[1].run("sabotage", { method: "allReduce", how: "stall" });
    await admit(members, spares[0]);
  });
});

describe("a newcomer stops waiting", () => {
  test("for the vote of members that have all died, and asks again", async () => {
    const { members, spares, listed } = await startJob(2, 1);
    await all(members, "sabotage", { method: "allReduce", how: "die" });
    spares[0].send("init", { join: true });
    for (const member of members) member.send("grow", WAIT);
    await Promise.all(members.map(({ outcome }) => outcome));
    await listed(spares[0]);
  });

  test("once all the members have closed their group", async () => {
    const { members, spares, listed } = await startJob(2, 1);
    const joining = spares[0].join();
    await listed(spares[0]);
    await all(members, "close");
    expect(await joining).toMatchObject({ message: expect.stringContaining("has ended") });
  });

  test("if the store is lost, which the group outlives", async () => {
    const { store, members, spares, listed } = await startJob(2, 1);
    const joining = spares[0].join();
    await listed(spares[0]);
    await store.close();
    expect(await joining).toMatchObject({ code: "ERR_DIST_RENDEZVOUS" });
    expect(await all(members, "grow")).toEqual([null, null]);
    await expectGroup(members);
    await all(members, "close");
    await expectCleanExit(members);
  });
});
