// A rank written from docs/protocol.md shares a job with three real ones, as rank 0 or as rank 1.
import { readFileSync } from "node:fs";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { HashStore } from "@rankwise/store";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { Group } from "./protocol/group.js";
import { hostId, meet, proofOf } from "./protocol/rendezvous.js";

const PAGE = readFileSync(new URL("../../../docs/protocol.md", import.meta.url), "utf8");
const RANKS = [0, 1, 2, 3];

/** For each row of the last table under `heading`, the `code` in each of its cells. */
function tableUnder(heading) {
  const section = PAGE.split(/^#+ /m).find((text) => text.startsWith(`${heading}\n`));
  const rows = section
    .match(/(^\|.*\n)+/gm)
    .at(-1)
    .trim()
    .split("\n")
    .slice(2);
  return rows.map((row) =>
    row
      .split("|")
      .slice(1, -1)
      .map((cell) => cell.match(/(?<=`)[^`,][^`]*(?=`)/g)),
  );
}

const fieldsUnder = (heading) => tableUnder(heading).flatMap(([names]) => names);

const startRealRanks = (store, own) =>
  RANKS.filter((rank) => rank !== own).map((rank) =>
    initProcessGroup({ backend: glooTcp(), store, rank, worldSize: 4, timeoutMs: 60_000 }),
  );

async function join(rank) {
  const store = new HashStore();
  const real = Promise.all(startRealRanks(store, rank));
  const { roster, secret, exchange, leave } = await meet(store, rank, 4);
  const exchanged = {};
  const communicator = await glooTcp({ heartbeatTimeoutMs: 60_000 }).connect({
    rank,
    size: 4,
    members: roster,
    localAddress: "127.0.0.1",
    secret,
    exchange: async (key, text) => (exchanged[key] = await exchange(key, text)),
    timeoutMs: 60_000,
    onFailure() {},
  });
  await leave();
  const own = new Group(communicator, { id: 0n, rank, worldRanks: RANKS });
  return { own, real: await real, store, roster, exchanged };
}

const closeAll = (groups) => Promise.all(groups.map((group) => group.close()));

async function sum(group, label) {
  if (group instanceof Group) return group.sum(1, label);
  const x = Float64Array.of(1);
  await group.allReduce(x, { label });
  return x[0];
}

beforeEach(() => void vi.stubEnv("RANKWISE_TOKEN", "a token"));
afterEach(() => void vi.unstubAllEnvs());

describe.each([0, 1])("as rank %i", (rank) => {
  test("the keys, hellos and cards are the page's", async () => {
    const { own, real, store, roster, exchanged } = await join(rank);
    const patterns = tableUnder("Keys").map(([[key]]) =>
      key
        .replace("<round>", "rankwise/lobby/\\d+")
        .replace("<attempt>", `rankwise/attempt/${roster[0].nonce}`)
        .replace(/<\w+>/g, ".+"),
    );
    for (const key of await store.listKeys())
      expect(key).toMatch(RegExp(`^(${patterns.join("|")})$`));

    const { nonce } = roster[2];
    const differences = { rank: 2, elastic: false, nonce, proof: proofOf(nonce) };
    expect(roster[2]).toEqual({ ...roster[rank], ...differences });
    expect(new Set(fieldsUnder("The hello"))).toEqual(
      new Set([...Object.keys(roster[2]), "route", "hostId"]),
    );

    expect(exchanged).toEqual({ cards: expect.any(Array), connected: ["", "", "", ""] });
    const card = JSON.parse(exchanged.cards[2]);
    expect(Object.keys(card)).toEqual(fieldsUnder("The card"));
    expect(card).toMatchObject({
      hostId: hostId(),
      sharedMemory: true,
      heartbeatTimeoutMs: 30_000,
    });
    const cores = BigInt(`0x${card.cores}`).toString(2).replaceAll("0", "").length;
    expect(real[0].details["gloo-tcp"].coresOnHost).toBe(`${cores}`);
    await closeAll([own, ...real]);
  });

  test("its giving up fails the others", async () => {
    const store = new HashStore();
    const real = Promise.allSettled(startRealRanks(store, rank));
    await (await meet(store, rank, 4)).giveUp({ message: "no engine", ranks: [rank] });
    const reason = {
      code: "ERR_DIST_RENDEZVOUS",
      ranks: [rank],
      message: expect.stringContaining("no engine"),
    };
    expect(await real).toMatchObject([{ reason }, { reason }, { reason }]);
  });

  test("numbers, labels and objects agree", async () => {
    const { own, real } = await join(rank);
    own.skip();
    for (const world of real) {
      await expect(world.broadcast(new Int8Array(1), 9)).rejects.toThrow("root");
      await expect(world.mesh({ dp: 3 })).rejects.toThrow("3 places");
    }
    const all = [own, ...real];
    expect(await Promise.all(all.map((world) => sum(world, "größe ∑")))).toEqual([4, 4, 4, 4]);

    const twice = { whole: -300, half: 0.5, none: undefined };
    const value = { latin: "größe", wide: "∑", zero: 0n, big: -(2n ** 70n), twice, again: twice };
    const gathered = await Promise.all(all.map((world) => world.allGatherObject(value)));
    expect(gathered.flat()).toStrictEqual(Array(16).fill(value));
    await closeAll(all);
  });

  test("the example's groups work, and so does shrink()", async () => {
    const { own, real } = await join(rank);
    async function run(world) {
      const groups = [];
      if (world.rank !== 2) {
        groups.push(await world.newGroup([3, 1, 0]), await world.newGroup([3, 1, 0]));
        if (world.rank !== 3) groups.push(await groups[0].newGroup([1, 2]));
      }
      groups.push(await world.split({ color: world.rank % 2, key: -world.rank }));
      groups.push(...Object.values(await world.mesh({ dp: 2, tp: 2 })));
      for (const group of groups) expect(await sum(group)).toBe(group.ranks.length);
      await closeAll(groups);
      return world;
    }
    const worlds = await Promise.all([own, ...real].map(run));

    const [lost] = worlds.splice(2, 1);
    const failing = Promise.allSettled(worlds.map((world) => sum(world)));
    await Promise.all([lost.abort(), failing]);
    // It claims less than the others, so that the verdict shows that its report was read.
    const shrunk = await Promise.all(
      worlds.map((world) => (world === own ? own.shrink(1) : world.shrink())),
    );
    expect(shrunk[1].recovery).toEqual({ lastCompleted: 1, lostRanks: [2], joinedRanks: [] });
    expect(await Promise.all(shrunk.map((group) => sum(group)))).toEqual([3, 3, 3]);
    await Promise.allSettled([...worlds, ...shrunk].map((group) => group.close()));
    if (rank === 1)
      expect(own.made).toEqual(tableUnder("Group ids").map(([, [text], [id]]) => [text, id]));
  });
});
