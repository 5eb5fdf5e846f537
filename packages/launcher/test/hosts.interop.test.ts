// Rankwise jobs of 3 hosts with 2 ranks each, in network namespaces.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createNetwork } from "rankwise-test-utils/netns";
import { fixture, Program, runCommand, sums, tempDir } from "./harness.js";

async function threeHosts() {
  const network = await createNetwork(3);
  onTestFinished(network.close);
  const stopFile = join(tempDir(), "stop");
  const env = { RUN_UNTIL_FILE: stopFile, RANKWISE_TOKEN: "secret" };
  const on = (host, command) => new Program(network.hosts[host].command(command), { env });
  return {
    network,
    on,
    launchOn: (host, flags) =>
      on(host, runCommand(`--nproc-per-node 2 ${flags}`, fixture("sum.js"))),
    finish: (nodes) => {
      writeFileSync(stopFile, "");
      return Promise.all(nodes.map((node) => node.exited));
    },
  };
}

/** Waits for the next generation of these launchers, and checks that it is one world with right sums. */
async function expectWorld(...nodes) {
  const size = 2 * nodes.length;
  const records = await Promise.all(
    nodes.map((node) => node.recorded(2, (it) => it.size === size)),
  );
  expect(records.flat().sort((a, b) => a.rank - b.rank)).toMatchObject(sums(size));
  for (const node of nodes) node.stdout = "";
}

test("a static job meets at a name that is 127.0.1.1 to its owner, on no other interface", async () => {
  const { on, launchOn, finish } = await threeHosts();
  const nodes = [0, 1, 2].map((host) =>
    launchOn(host, `--nnodes 3 --node-rank ${host} --master-addr host0`),
  );
  await expectWorld(...nodes);
  const { stdout } = await on(0, [
    "ss",
    "--listening",
    "--tcp",
    "--numeric",
    "--no-header",
  ]).result();
  const listeners = stdout
    .trim()
    .split("\n")
    .map((line) => line.split(/\s+/)[3]);
  expect(listeners).toContain("10.0.0.1:29500");
  expect(listeners.filter((address) => !address.startsWith("10.0.0.1:"))).toEqual([]);
  expect(await finish(nodes)).toEqual([0, 0, 0]);
});

test("node 0 waits while its name leads to the pod before it", async () => {
  const { network, on, launchOn, finish } = await threeHosts();
  const pointNameAt = ({ address }) =>
    Promise.all(
      [0, 1].map((host) => on(host, ["sh", "-c", `echo ${address} train-0 >/etc/hosts`]).exited),
    );
  await pointNameAt(network.hosts[2]);
  const nodes = [0, 1].map((host) =>
    launchOn(host, `--nnodes 2 --node-rank ${host} --master-addr train-0`),
  );
  await nodes[0].said("This node must listen there");
  await pointNameAt(network.hosts[0]);
  await expectWorld(...nodes);
  expect(await finish(nodes)).toEqual([0, 0]);
});

test("an elastic job loses a host and regains it, first by a kill and then by a cut link", async () => {
  const { network, launchOn, finish } = await threeHosts();
  const flags =
    "--nnodes 2:3 --rdzv-endpoint host0 --rdzv-conf keep_alive_interval=0.4,last_call_timeout=60";
  const [first, second, doomed] = [0, 1, 2].map((host) => launchOn(host, flags));
  await expectWorld(first, second, doomed);

  doomed.child.kill("SIGKILL");
  await expectWorld(first, second);
  const third = launchOn(2, flags);
  await expectWorld(first, second, third);

  network.cut(1);
  await expectWorld(first, third);
  await second.said("trying to join again");
  await network.heal();
  await expectWorld(first, second, third);

  expect(await finish([first, second, third])).toEqual([0, 0, 0]);
});
