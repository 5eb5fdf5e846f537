// The handshake itself, between ranks that share one store in this process.
import { HashStore } from "@rankwise/store";
import { afterEach, expect, test, vi } from "vitest";
import { identify } from "../../lib/rendezvous/hello.js";
import { RendezvousRound } from "../../lib/rendezvous/round.js";
import { errorOf, expectFailure, meet, range, ranksOf } from "./harness.js";

// The hints of slow ranks are tested with real processes.
vi.spyOn(process.stderr, "write").mockReturnValue(true);
afterEach(() => void vi.unstubAllEnvs());

const turn = () => new Promise((resolve) => setImmediate(resolve));
const failAll = (plans: object[]) => Promise.all(plans.map((plan) => errorOf(meet(plan))));

async function formGroup(plans: any[]) {
  const meetings = [];
  for (const plan of plans) {
    meetings.push(meet(plan));
    await turn();
  }
  const group = await Promise.all(meetings);
  const values = await Promise.all(group.map((m) => m.exchange("key", `"${m.rank}\n`)));
  expect(values).toEqual(group.map(() => range(plans.length).map((rank) => `"${rank}\n`)));
  await Promise.all(group.map((meeting) => meeting.finish()));
  return group;
}

test("every order of arrival works, each on the keys that the earlier ones left", async () => {
  const plans = ranksOf(3, { store: new HashStore() });
  const secrets = new Set();
  for (const order of ["012", "021", "102", "120", "201", "210"]) {
    const group = await formGroup(order.split("").map((rank) => plans[rank]));
    for (const { secret, rank, localRank } of group) {
      expect(secret).toHaveLength(32);
      expect(localRank).toBe(rank);
      secrets.add(Buffer.from(secret).toString("hex"));
    }
  }
  expect(secrets.size).toBe(6);
});

test("ranks that go straight on to their next group do not mix the two", async () => {
  const rounds = async (plan) => {
    const seen = [];
    for (const round of range(20)) {
      const meeting = await meet(plan);
      seen.push(await meeting.exchange("key", `${round}`));
      await meeting.finish();
    }
    return seen;
  };
  const expected = range(20).map((round) => Array(3).fill(`${round}`));
  const plans = ranksOf(3, { store: new HashStore() });
  expect(await Promise.all(plans.map(rounds))).toEqual([expected, expected, expected]);
});

test("an earlier failure, with another size, does not matter", async () => {
  const store = new HashStore();
  await failAll(ranksOf(3, { store, timeoutMs: 20 }).slice(0, 2));
  await formGroup(ranksOf(2, { store }).toReversed());
});

test("a rank may try again while rank 0 still reports the failure", async () => {
  const store = new HashStore();
  const [first, second, third] = ranksOf(3, { store });
  const leaderFailed = errorOf(meet(first));
  await errorOf(meet({ ...second, backends: [] }));
  const retry = meet(second);
  await turn();
  await Promise.all([errorOf(meet(third)), leaderFailed]);
  const group = await Promise.all([meet(first), retry, meet(third)]);
  await Promise.all(group.map((meeting) => meeting.finish()));
  expect(group[1].secret).toEqual(group[0].secret);
});

test("a rank other than 0 makes as many requests in a group of 64 as in one of 2", async () => {
  async function requestsOfRankOne(size: number) {
    const store = new HashStore();
    const keys = [];
    const counting = new Proxy(store, {
      get: (target, method) =>
        typeof target[method] === "function"
          ? (key, ...rest) => (keys.push(...[key].flat()), target[method](key, ...rest))
          : target[method],
    });
    await formGroup(
      ranksOf(size, { store }).with(1, { rank: 1, worldSize: size, store: counting }),
    );
    return keys.length;
  }
  const inPair = await requestsOfRankOne(2);
  expect(inPair).toBeGreaterThan(0);
  expect(await requestsOfRankOne(64)).toBe(inPair);
});

test("different backends fail every rank", async () => {
  const plans = ranksOf(3, { store: new HashStore() });
  const errors = await failAll(plans.with(2, { ...plans[2], backends: ["cpu", "gpu"] }));
  expectFailure(errors, [2], "backends differ", "[cpu]", "[cpu, gpu]");
});

test("another version is named, whatever else its hello holds", async () => {
  const store = new HashStore();
  const failed = errorOf(meet({ store, rank: 0, worldSize: 2 }));
  await turn();
  const { nonce, host, pid } = identify({ rank: 1, size: 2, backends: [] });
  await (
    await RendezvousRound.latest(store)
  ).sayHello({ version: 99, nonce, rank: 1, size: 2, host, pid });
  expectFailure([await failed], [1], "versions differ", "has 99");
});

test("a duplicate that is waiting behind a full group is noticed", async () => {
  const plans = ranksOf(2, { store: new HashStore() });
  expectFailure(await failAll([plans[1], plans[1], plans[0]]), [1], "two processes claim rank 1");
});

test.each([0, 1])("rank %i's timeout names the missing ranks to everyone", async (impatient) => {
  const plans = ranksOf(4, { store: new HashStore(), timeoutMs: 1000 }).slice(0, 2);
  const errors = await failAll(plans.with(impatient, { ...plans[impatient], timeoutMs: 300 }));
  expectFailure(errors, [2, 3], "ranks 2, 3 did not join the group of 4 within");
});

test("a missing rank 0 is blamed, not the rank that an earlier attempt missed", async () => {
  const plans = ranksOf(3, { store: new HashStore(), timeoutMs: 20 });
  await failAll(plans.slice(0, 2));
  expectFailure(await failAll(plans.slice(1)), [0], "rank 0 did not answer");
});

test("a rank that gives up ends the others' exchange", async () => {
  const group = await Promise.all(ranksOf(3, { store: new HashStore() }).map(meet));
  const errors = Promise.all([group[0], group[2]].map((m) => errorOf(m.exchange("key", "v"))));
  await group[1].abandon(new Error("no such device"));
  expectFailure(await errors, [1], "rank 1 (host", "gave up: no such device");
  await Promise.all(group.map((meeting) => meeting.abandon(new Error("later"))));
});

test("a rank that joins and then stalls is named at the timeout", async () => {
  const group = await Promise.all(ranksOf(3, { store: new HashStore(), timeoutMs: 300 }).map(meet));
  const errors = await Promise.all(group.slice(0, 2).map((m) => errorOf(m.exchange("port", "v"))));
  expectFailure(errors, [2], 'rank 2 did not send its "port"');
});

test("neither the token nor the secret reaches the store, which stays open", async () => {
  vi.stubEnv("RANKWISE_TOKEN", "open-sesame");
  const store = new HashStore();
  const secret = Buffer.from((await formGroup(ranksOf(2, { store })))[0].secret);
  const keys = await store.listKeys();
  const everything = [...keys, ...(await store.multiGet(keys))].join(" ");
  expect(everything).toContain("nonce");
  for (const text of ["open-sesame", secret.toString("hex"), secret.toString("base64")]) {
    expect(everything).not.toContain(text);
  }
});
