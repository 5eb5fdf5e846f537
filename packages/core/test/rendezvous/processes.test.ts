// Rendezvous between real processes, over sockets and files.
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { hostname } from "node:os";
import { FileStore, TcpStore } from "@rankwise/store";
import { freePort } from "rankwise-test-utils/ports";
import { describe, expect, onTestFinished, test } from "vitest";
import {
  expectFailure,
  expectGroups,
  prepare,
  prepareAll,
  range,
  ranksOf,
  runJob,
  temporaryPath,
} from "./harness.js";

const tcp = async (host = "127.0.0.1") => `tcp://${host}:${await freePort()}`;
const file = async () => `file://${temporaryPath("store")}`;
const errorsOf = (results: any[]) => results.map(({ error }) => error);
const processName = ({ pid }) => `host ${hostname()}, pid ${pid}`;

const torchrunPlans = (size: number, port: number, env: (rank: number) => object = () => ({})) =>
  range(size).map((rank) => ({
    env: {
      RANK: rank,
      WORLD_SIZE: size,
      MASTER_ADDR: "localhost",
      MASTER_PORT: port,
      ...env(rank),
    },
  }));

describe.each([
  ["tcp://", tcp],
  ["file://", file],
])("%s", (_, address) => {
  test("20 rounds at one address leak no descriptor or thread", async () => {
    const results = await runJob(ranksOf(3, { initMethod: await address(), rounds: 20 }));
    expectGroups(results, 20);
    for (const { rounds, stderr } of results) {
      expect(rounds[19].held).toBeLessThan(rounds[1].held + 5);
      expect(rounds[0].localAddress).toBe("127.0.0.1");
      expect(stderr).toBe("");
    }
  });

  test.each([0, 1])("two processes that claim rank %i fail everyone", async (twice) => {
    const plans = ranksOf(3, { initMethod: await address() });
    const ranks = await prepareAll([plans[twice], plans[twice], plans[1 - twice], plans[2]]);
    // Ranks that meet the first rank 0 never meet the second, so they come after both.
    const early = ranks.splice(0, 2 + twice).map((rank) => rank.run());
    await Promise.race(early);
    const results = await Promise.all([...early, ...ranks.map((rank) => rank.run())]);
    const claimants = results.slice(0, 2).map(processName);
    expectFailure(errorsOf(results), [twice], `claim rank ${twice}`, ...claimants);
  });

  test("sizes 3, 4 and 3 fail everyone, also a rank that comes after the failure", async () => {
    const plans = ranksOf(3, { initMethod: await address() });
    const [first, odd, late] = await prepareAll(plans.with(1, { ...plans[1], worldSize: 4 }));
    const leader = first.run();
    const results = [await odd.run(), await late.run(), await leader];
    expectFailure(errorsOf(results), [1], "world sizes differ", processName(results[0]));
  });
});

test("env:// works with a token, and rank 0 keeps the store for a slow rank", async () => {
  const plans = torchrunPlans(3, await freePort(), () => ({ RANKWISE_TOKEN: "secret" }));
  expectGroups(await runJob(plans.with(2, { ...plans[2], pauseMs: 200 })));
});

test("IPv6 is advertised where the store is on it, and RANKWISE_LOCAL_ADDR comes first", async () => {
  const plans = ranksOf(2, { initMethod: await tcp("[::1]") });
  const results = await runJob([
    plans[0],
    { ...plans[1], env: { RANKWISE_LOCAL_ADDR: "127.0.0.2" } },
  ]);
  expectGroups(results);
  expect(results.map(({ rounds }) => rounds[0].localAddress)).toEqual(["::1", "127.0.0.2"]);
});

test("a missing rank is hinted at, then named", async () => {
  const plans = ranksOf(2, { initMethod: await file(), timeoutMs: 500 });
  const elsewhere = { ...plans[1], initMethod: await tcp() };
  const [leader, follower] = await runJob([plans[0], elsewhere]);
  expectFailure([leader.error], [1], "rank 1 did not join");
  expect(leader.stderr).toMatch(/^rankwise: rank 0 is waiting .* for rank 1; giving up in/m);
  expectFailure([follower.error], [0], "cannot reach rank 0");
  expect(follower.stderr).toMatch(/^rankwise: rank 1 is waiting for rank 0/m);
});

test("the death of the store's host fails the others at once", async () => {
  const plans = ranksOf(2, { initMethod: await tcp(), timeoutMs: 600_000 });
  const [, follower] = await runJob([{ ...plans[0], die: true }, plans[1]]);
  expectFailure([follower.error], [0], "cannot reach rank 0");
});

test("a port that another program holds is an error on rank 0", async () => {
  const server = createServer((socket) => socket.resume().end("HTTP/1.1 400")).listen(
    0,
    "127.0.0.1",
  );
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const [result] = await runJob(torchrunPlans(2, (server.address() as any).port).slice(0, 1));
  expectFailure([result.error], [0], "cannot host", "EADDRINUSE");
});

test("a file left by a killed job is a fresh start, and a clean job leaves none", async () => {
  const path = temporaryPath("store");
  const plans = ranksOf(2, { initMethod: `file://${path}` });
  expectGroups(await runJob(plans));
  expect(existsSync(path)).toBe(false);

  const store = await FileStore.open(path);
  const killed = await prepare(plans[0]);
  const ended = killed.run();
  await store.wait(["rankwise/lobby/1/leader"]);
  killed.child.kill("SIGKILL");
  await ended;
  const [leader, follower] = await prepareAll(plans);
  const following = follower.run();
  await store.wait(["rankwise/lobby/1/hello/1"]);
  await store.close();
  expectGroups(await Promise.all([leader.run(), following]));
});

describe("in a launcher's store", () => {
  async function agent(token?: string) {
    const store = await TcpStore.listen({ host: "127.0.0.1", port: 0, token });
    onTestFinished(() => store.close());
    const common = { MASTER_ADDR: "127.0.0.1", TORCHELASTIC_USE_AGENT_STORE: "True" };
    return (env) => torchrunPlans(2, store.port, (rank) => ({ ...common, ...env(rank) }));
  }

  test("without authentication, the ranks compare tokens; a restart then works", async () => {
    const plans = await agent();
    const failed = await runJob(plans((rank) => ({ RANKWISE_TOKEN: `token ${rank}` })));
    expectFailure(errorsOf(failed), [1], "tokens differ", "RANKWISE_TOKEN");
    expectGroups(await runJob(plans(() => ({ RANKWISE_TOKEN: "same" }))));
  });

  test("with authentication, only the right token gets in", async () => {
    const plans = await agent("right");
    const using = (RANKWISE_TOKEN) => plans(() => ({ RANKWISE_TOKEN, RANKWISE_STORE_AUTH: "1" }));
    const [refused] = await runJob([using("wrong")[1]]);
    expectFailure([refused.error], [1], "same token", "RANKWISE_TOKEN");
    expectGroups(await runJob(using("right")));
  });
});
