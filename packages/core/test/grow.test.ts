// The members' commit protocol in every way that it can run, and what `grow()` and its options refuse.
import { DistError, initProcessGroup } from "@rankwise/core";
import { HashStore } from "@rankwise/store";
import { afterEach, expect, test, vi } from "vitest";
import { decide } from "../lib/grow/commit.js";
import { open } from "./open.js";
import { errorOf, meet } from "./rendezvous/harness.js";
import { solo } from "./solo-backend.js";

afterEach(() => void vi.unstubAllEnvs());

const FATES = [true, false].flatMap((isReady) =>
  ["vote", "barrier", "nowhere"].flatMap((failsIn) =>
    [true, false].map((reachesStore) => ({ isReady, failsIn, reachesStore })),
  ),
);

/** The members reach the store in their order. A barrier completes only if all have entered it. */
async function run(members) {
  const isAllReady = members.every(({ isReady }) => isReady);
  const isBarrierFull = members.every(({ failsIn }) => failsIn !== "vote");
  const lost = () => Promise.reject(new Error("the old group has failed"));
  const decisions = [];
  let stored;
  for (const { isReady, failsIn, reachesStore } of members) {
    const propose = async (proposal) => (reachesStore ? (stored ??= proposal) : undefined);
    const channel = {
      vote: async () => (failsIn === "vote" ? lost() : isAllReady),
      barrier: async () => (failsIn === "barrier" || !isBarrierFull) && lost(),
      propose,
      announce: propose,
    };
    decisions.push(await decide(isReady, channel));
  }
  return { decisions, stored, isAllReady };
}

test("three members and the store never decide differently, and a member doubts only if both fail", async () => {
  for (const members of FATES.flatMap((a) => FATES.flatMap((b) => FATES.map((c) => [a, b, c])))) {
    const { decisions, stored, isAllReady } = await run(members);
    const story = JSON.stringify(members);
    const made = new Set([...decisions, stored].filter(Boolean));
    expect(made.size, story).toBeLessThanOrEqual(1);
    if (!isAllReady) expect(made.has("commit"), story).toBe(false);
    if (members.every(({ failsIn }) => failsIn === "nowhere")) {
      expect(decisions, story).toEqual(members.map(() => (isAllReady ? "commit" : "abort")));
    }
    const doubters = members.filter((_, rank) => !decisions[rank]);
    expect(
      doubters.filter(({ reachesStore }) => reachesStore),
      story,
    ).toEqual([]);
  }
});

test.each([
  [{ timeoutMs: -1 }, "timeoutMs must be a number of at least 0"],
  [{ timeoutMs: "5" }, "timeoutMs must be a number of at least 0"],
  [{ timeout: 5 }, 'there is no option "timeout"'],
  [null, "the options must be an object"],
])("grow refuses %j", async (options, phrase) => {
  const group = await open();
  const error = await errorOf(group.grow(options));
  expect(error).toMatchObject({ code: "ERR_DIST_INVALID_ARGUMENT" });
  expect(error.message).toContain(phrase);
  expect(await group.grow({ timeoutMs: 0 })).toBe(null);
});

test.each([
  [{}, { elastic: 1 }, "elastic must be true or false"],
  [{ RANKWISE_JOIN: "maybe" }, {}, "RANKWISE_JOIN must be 1 or 0"],
  [{ RANKWISE_JOIN: "1" }, {}, "nothing says where its store is"],
  [{}, { elastic: true, initMethod: "tcp://127.0.0.1:1" }, "a store that outlives any rank"],
])("initProcessGroup refuses %j with %j", async (variables, options, phrase) => {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  const error = await errorOf(initProcessGroup({ backend: solo(), ...options }));
  expect(error.code).toBe("ERR_DIST_INVALID_ARGUMENT");
  expect(error.message).toContain(phrase);
});

test("an elastic program runs by itself too, and its options come before the variables", async () => {
  vi.stubEnv("RANKWISE_JOIN", "1");
  const group = await initProcessGroup({ backend: solo(), elastic: true, join: false });
  expect([group.recovery, await group.grow()]).toEqual([undefined, null]);
  await group.close();
});

test("grow() asks the store only if a blocked event loop has kept it from watching", async () => {
  const store = new HashStore();
  const options = { backend: solo(), store, elastic: true, rank: 0, worldSize: 1 };
  const group = await initProcessGroup(options);
  await group.grow();
  const check = vi.spyOn(store, "check");
  const growing = group.grow();
  expect([group.sequence, check.mock.calls.length]).toEqual([2, 0]);
  await growing;

  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1100);
  await store.append("rankwise/grow/requests", "junk");
  await group.grow();
  expect(await store.check(["rankwise/grow/requests"])).toBe(false);
  await group.close();
});

test("a grow() that waits refuses a second, and ends with its group", async () => {
  const options = { backend: solo(), store: new HashStore(), elastic: true, rank: 0, worldSize: 1 };
  const group = await initProcessGroup(options);
  const waiting = errorOf(group.grow({ timeoutMs: Infinity }));
  expect((await errorOf(group.grow())).message).toContain("still pending");
  await group.close();
  expect((await waiting).code).toBe("ERR_DIST_ABORTED");
});

test("a member that loses its group and the store during the commit joins neither side", async () => {
  const store = new HashStore();
  const intercept = ({ method }, run) => {
    if (method !== "barrier") return run();
    void store.close();
    throw new DistError("ERR_DIST_PEER_LOST", "a rank was lost");
  };
  const options = { store, elastic: true, rank: 0, worldSize: 1 };
  const group = await initProcessGroup({ ...options, backend: solo({ intercept }) });
  const joining = errorOf(initProcessGroup({ store, join: true, backend: solo() }));
  expect((await errorOf(group.grow({ timeoutMs: Infinity }))).code).toBe("ERR_DIST_NO_QUORUM");
  expect((await errorOf(group.shrink())).code).toBe("ERR_DIST_NO_QUORUM");
  expect((await joining).code).toBe("ERR_DIST_RENDEZVOUS");
});

test("ranks that differ in `elastic` form no group", async () => {
  const store = new HashStore();
  const meetings = [0, 1].map((rank) => meet({ store, rank, worldSize: 2, elastic: rank === 0 }));
  for (const error of await Promise.all(meetings.map(errorOf))) {
    expect(error.message).toContain("elastic options differ");
  }
});
