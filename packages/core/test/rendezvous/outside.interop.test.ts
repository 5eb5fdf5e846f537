// Rendezvous through a real Redis server, and between hosts that are network namespaces.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { startRedis } from "rankwise-test-utils/redis";
import { expect, onTestFinished, test } from "vitest";
import { outsideProgram } from "rankwise-test-utils/outside";
import {
  expectFailure,
  expectGroups,
  prepareAll,
  ranksOf,
  runJob,
  temporaryPath,
} from "./harness.js";

test("redis:// serves one job after another", async () => {
  const { port } = await startRedis({ requirepass: "pass" });
  const initMethod = `redis://:pass@127.0.0.1:${port}`;
  expectGroups(await runJob(ranksOf(3, { initMethod, rounds: 20 })), 20);
  expectGroups(await runJob(ranksOf(2, { initMethod })));
});

test("a wrong Redis password is not taken for a wrong token", async () => {
  const { port } = await startRedis({ requirepass: "pass" });
  const results = await runJob(ranksOf(2, { initMethod: `redis://:wrong@127.0.0.1:${port}` }));
  expect(JSON.stringify(results)).toMatch(/cannot use the Redis server .* password/);
  expect(JSON.stringify(results)).not.toContain("RANKWISE_TOKEN");
});

/**
 * Two hosts, linked by eth0 at 10.0.0.x and by ib0 at 10.1.0.x. Unless they share `hostsFile`,
 * "first" is 10.0.0.1 to the second, and 127.0.1.1 to itself. Packets to 10.0.0.9 are dropped.
 */
async function twoHosts(hostsFile?: string) {
  const program = outsideProgram("ip");
  const ip = (command: string) => execFileSync(program, command.split(" "));
  const names = [1, 2].map((host) => `rankwise-meet-${process.pid}-${host}`);
  for (const name of names) {
    ip(`netns add ${name}`);
    onTestFinished(() => void ip(`netns delete ${name}`));
  }
  const links = ["eth0", "ib0"];
  for (const link of links) {
    ip(`-n ${names[0]} link add ${link} type veth peer name ${link} netns ${names[1]}`);
  }
  const wrappers = names.map((name, index) => {
    for (const [subnet, link] of links.entries()) {
      ip(`-n ${name} address add 10.${subnet}.0.${index + 1}/24 dev ${link}`);
    }
    for (const link of ["lo", ...links]) ip(`-n ${name} link set ${link} up`);
    ip(`-n ${name} neighbour add 10.0.0.9 lladdr 02:00:00:00:00:09 dev eth0`);
    const hosts = hostsFile ?? temporaryPath("hosts");
    if (!hostsFile) writeFileSync(hosts, `${index === 0 ? "127.0.1.1" : "10.0.0.1"} first\n`);
    // "ip netns exec" gives each command mounts of its own.
    const withHosts = ["sh", "-c", 'mount --bind "$0" /etc/hosts && exec "$@"', hosts];
    return [program, "netns", "exec", name, ...withHosts];
  });
  // An interface is not listed until the kernel has noticed its carrier, up to a second later.
  for (const name of names) {
    const state = () => ip(`-n ${name} link show up`).toString();
    await expect.poll(state, { timeout: 30_000 }).not.toMatch(/state (LOWERLAYER)?DOWN/);
  }
  return wrappers;
}

test.each([
  ["a name that is 127.0.1.1 on rank 0's host", () => "tcp://first:29500"],
  ["a shared file", () => `file://${temporaryPath("store")}`],
])("hosts that meet through %s advertise addresses that the others reach", async (_, address) => {
  const hosts = await twoHosts();
  const plans = ranksOf(4, { initMethod: address() });
  const results = await runJob(plans.map((plan) => ({ ...plan, wrapper: hosts[plan.rank >> 1] })));
  expectGroups(results);
  expect(
    results.map(({ rounds: [{ localAddress, localRank }] }) => [localAddress, localRank]),
  ).toEqual([
    ["10.0.0.1", 0],
    ["10.0.0.1", 1],
    ["10.0.0.2", 0],
    ["10.0.0.2", 1],
  ]);
});

test("a job that is known to have one host stays on loopback", async () => {
  const [wrapper] = await twoHosts();
  const env = { LOCAL_WORLD_SIZE: 2 };
  const results = await runJob(ranksOf(2, { initMethod: "tcp://first:29500", wrapper, env }));
  expectGroups(results);
  for (const { rounds } of results) expect(rounds[0].localAddress).toMatch(/^127\./);
});

test("GLOO_SOCKET_IFNAME picks the backends' network, unless RANKWISE_LOCAL_ADDR does", async () => {
  const hosts = await twoHosts();
  const envs = [{}, {}, { RANKWISE_LOCAL_ADDR: "10.0.0.2" }];
  const results = await runJob(
    ranksOf(3, { initMethod: "tcp://first:29500" }).map((plan, rank) => ({
      ...plan,
      wrapper: hosts[Math.sign(rank)],
      env: { GLOO_SOCKET_IFNAME: "ib0, eth0", ...envs[rank] },
    })),
  );
  expectGroups(results);
  const addresses = results.map(({ rounds }) => rounds[0].localAddress);
  expect(addresses).toEqual(["10.1.0.1", "10.1.0.2", "10.0.0.2"]);
});

test.each([
  ["to nothing", "", "getaddrinfo"],
  ["to a pod that has gone", "10.0.0.9 first\n", "EADDRNOTAVAIL"],
])("ranks wait while rank 0's name resolves %s", async (_, before, cause) => {
  const hostsFile = temporaryPath("hosts");
  writeFileSync(hostsFile, before);
  const hosts = await twoHosts(hostsFile);
  const plans = ranksOf(2, { initMethod: "tcp://first:29500" }).map((plan, rank) => ({
    ...plan,
    wrapper: hosts[rank],
  }));
  const [leader, follower, impatient] = await prepareAll([
    ...plans,
    { ...plans[0], timeoutMs: 1000 },
  ]);
  const running = [leader.run(), follower.run()];
  expectFailure([(await impatient.run()).error], [0], "name did not resolve", cause);
  writeFileSync(hostsFile, "10.0.0.1 first\n");
  expectGroups(await Promise.all(running));
});
