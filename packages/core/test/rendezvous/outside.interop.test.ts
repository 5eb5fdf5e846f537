// Rendezvous through a real Redis server, and between hosts that are network namespaces.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { startRedis } from "rankwise-test-utils/redis";
import { expect, onTestFinished, test } from "vitest";
import { outsideProgram } from "rankwise-test-utils/outside";
import { expectGroups, ranksOf, runJob, temporaryPath } from "./harness.js";

test("redis:// serves one job after another", async () => {
  const { port } = await startRedis({ requirepass: "pass" });
  const initMethod = `redis://:pass@127.0.0.1:${port}`;
  expectGroups(await runJob(ranksOf(3, { initMethod, rounds: 20 })), 20);
  expectGroups(await runJob(ranksOf(2, { initMethod })));
});

/** Two hosts on one link. "first" is 10.0.0.1 to the second, and 127.0.1.1 to itself. */
async function twoHosts() {
  const program = outsideProgram("ip");
  const ip = (command: string) => execFileSync(program, command.split(" "));
  const names = [1, 2].map((host) => `rankwise-meet-${process.pid}-${host}`);
  for (const name of names) {
    ip(`netns add ${name}`);
    onTestFinished(() => void ip(`netns delete ${name}`));
  }
  ip(`-n ${names[0]} link add eth0 type veth peer name eth0 netns ${names[1]}`);
  const wrappers = names.map((name, index) => {
    ip(`-n ${name} address add 10.0.0.${index + 1}/24 dev eth0`);
    for (const link of ["lo", "eth0"]) ip(`-n ${name} link set ${link} up`);
    const hosts = temporaryPath("hosts");
    writeFileSync(hosts, `${index === 0 ? "127.0.1.1" : "10.0.0.1"} first\n`);
    // "ip netns exec" gives each command mounts of its own.
    const withHosts = ["sh", "-c", 'mount --bind "$0" /etc/hosts && exec "$@"', hosts];
    return [program, "netns", "exec", name, ...withHosts];
  });
  // An interface is not listed until the kernel has noticed its carrier, up to a second later.
  for (const name of names) {
    const state = () => ip(`-n ${name} link show eth0`).toString();
    await expect.poll(state, { timeout: 30_000 }).toContain("state UP");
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
