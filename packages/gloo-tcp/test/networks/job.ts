// Starts a job of ranks that take commands, on hosts of a test network.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { createNetwork } from "rankwise-test-utils/netns";

const PROGRAM = [process.execPath, fileURLToPath(new URL("rank.js", import.meta.url))];

export const all = (ranks, command, argument) =>
  Promise.all(ranks.map((rank) => rank.run(command, argument)));

function startRank(host, env, stderr) {
  const [program, ...args] = host.command(PROGRAM);
  const child = spawn(program, args, { env, stdio: ["ignore", "inherit", stderr, "ipc"] });
  const exited = once(child, "exit");
  async function run(command, argument) {
    child.send({ command, argument });
    const [reply] = await Promise.race([once(child, "message"), exited]);
    return reply;
  }
  return { run, exited, kill: (signal = "SIGKILL") => void child.kill(signal) };
}

/** `hosts` has each rank's host. `stderr` is rank 0's. The other options are the ranks' own. */
export async function startJob(
  { expect, onTestFinished },
  hosts,
  { prepare, stderr = "inherit", ...options } = {},
) {
  const network = await createNetwork(Math.max(...hosts) + 1, { congestionControl: "reno" });
  onTestFinished(network.close);
  prepare?.(network);
  const ranks = hosts.map((host, rank) => {
    const variables = {
      RANK: `${rank}`,
      WORLD_SIZE: `${hosts.length}`,
      MASTER_ADDR: network.hosts[hosts[0]].address,
      MASTER_PORT: "29500",
    };
    const env = { ...process.env, ...variables };
    return startRank(network.hosts[host], env, rank === 0 ? stderr : "inherit");
  });
  onTestFinished(() => Promise.all(ranks.map((rank) => (rank.kill(), rank.exited))));

  /** The command succeeds on all these ranks. */
  async function succeed(command, argument, some = ranks) {
    expect(await all(some, command, argument)).toEqual(some.map(() => "ok"));
  }
  // By default both timeouts outlast the test, so that no fault is found by them.
  await succeed("init", { heartbeatTimeoutMs: 120_000, timeoutMs: 300_000, ...options });
  await succeed("step");
  return { network, ranks, succeed };
}
