// Several hosts on this machine, in Linux namespaces, on a network whose links can be cut and healed.
//
// Each host has its own address, host name, /dev/shm and Debian-style /etc/hosts. The namespaces
// have no names: each lives as long as a process that waits for this one's pipe to close, so they
// cannot clash with another run's, and go away even when this process is killed. Needs root.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { outsideProgram } from "./outside/index.js";

/** @import { ChildProcess } from "node:child_process" */

/** @typedef {[program: string, ...args: string[]]} CommandLine */

/**
 * @typedef {object} Host
 * @property {string} name
 * @property {string} address
 * @property {(command: readonly string[]) => CommandLine} command Gives the command line that runs a
 *   program on this host. The process that it starts is the program itself, and is the caller's to end.
 */

/**
 * @typedef {object} Network
 * @property {Host[]} hosts
 * @property {(a: number, b?: number) => void} cut Silently drops all packets between hosts `a` and
 *   `b`, by index, or between `a` and all others.
 * @property {(a: number, b?: number) => void} heal Undoes `cut`.
 * @property {() => Promise<void>} close
 */

const FIREWALL = `
table ip links {
  set cut { type ipv4_addr; }
  chain input { type filter hook input priority 0; ip saddr @cut drop; }
}`;

const HOST_SETUP = `
echo "$1" > /proc/sys/kernel/hostname
mount -t tmpfs tmpfs /dev/shm
echo "$2" > /dev/shm/hosts
mount --bind /dev/shm/hosts /etc/hosts
rm /dev/shm/hosts`;

/**
 * Makes new namespaces and runs `setup` in them. Gives the process that keeps them alive.
 * @type {(setup: string, ...args: string[]) => Promise<ChildProcess>}
 */
async function hold(setup, ...args) {
  const script = `set -e\n${setup}\necho ready\nexec cat`;
  const holder = spawn("unshare", ["--net", "--uts", "--mount", "sh", "-c", script, "sh", ...args]);
  let stderr = "";
  holder.stderr.on("data", (text) => (stderr += text));
  await new Promise((resolve, reject) => {
    holder.stdout.once("data", resolve);
    holder.once("error", reject);
    holder.once("close", () => reject(new Error(`Cannot make a namespace: ${stderr}`)));
  });
  return holder;
}

/** @type {(holder: ChildProcess, command: readonly string[]) => CommandLine} */
const inside = (holder, command) => [
  "nsenter",
  `--target=${holder.pid}`,
  "--net",
  "--uts",
  "--mount",
  `--wd=${process.cwd()}`,
  ...command,
];

/** @type {(holder: ChildProcess, program: string, args: string[], lines: string[]) => string} */
function configure(holder, program, args, lines) {
  const [nsenter, ...rest] = inside(holder, [outsideProgram(program), ...args]);
  return execFileSync(nsenter, rest, { input: `${lines.join("\n")}\n`, encoding: "utf8" });
}

/** @type {(holder: ChildProcess, ...lines: string[]) => string} */
const ip = (holder, ...lines) => configure(holder, "ip", ["-batch", "-"], lines);
/** @type {typeof ip} */
const nft = (holder, ...lines) => configure(holder, "nft", ["-f", "-"], lines);

/**
 * The kernel takes up to a second to notice a new link's carrier.
 * @type {(holder: ChildProcess) => Promise<void>}
 */
async function linksUp(holder) {
  const deadline = performance.now() + 30_000;
  for (;;) {
    const links = ip(holder, "link show up");
    if (!/state (DOWN|LOWERLAYERDOWN)/.test(links)) return;
    if (performance.now() > deadline) throw new Error(`A link stays down:\n${links}`);
    await sleep(20);
  }
}

/**
 * With no need of netem: puts two taps, joined by a wire that holds packets back, before a port.
 * @type {(networkSwitch: ChildProcess, port: string, delayMs: number) => ChildProcess}
 */
function delayPort(networkSwitch, port, delayMs) {
  const [near, far, bridge] = ["near", "far", "side"].map((end) => `${end}-${port}`);
  ip(
    networkSwitch,
    ...[near, far].map((tap) => `tuntap add ${tap} mode tap`),
    `link add ${bridge} up type bridge`,
    `link set ${port} master ${bridge}`,
    `link set ${near} up master ${bridge}`,
    `link set ${far} up master bridge0`,
  );
  // Both programs end when their input does, so they too go away with this process.
  const script = `
    exec 3<&0
    "$1" --hub --tap ${near} --sock /dev/shm/${port} <&3 &
    until [ -S /dev/shm/${port}/ctl ]; do kill -0 $! || exit; sleep 0.05; done
    exec "$2" -v /dev/shm/${port}:tap://${far} -d ${delayMs}`;
  const programs = ["vde_switch", "wirefilter"].map((name) => outsideProgram(name));
  const [nsenter, ...args] = inside(networkSwitch, ["sh", "-c", script, "sh", ...programs]);
  return spawn(nsenter, args, { stdio: ["pipe", "ignore", "ignore"] });
}

/**
 * Makes `count` hosts on one switch: host0 at 10.0.0.1, host1 at 10.0.0.2 and so on, each on eth0.
 * `delayMs` is added between any two hosts, each way. `megabits` limits what each host sends a second.
 * @param {number} count
 * @param {{ delayMs?: number | undefined, megabits?: number | undefined }} [options]
 * @returns {Promise<Network>}
 */
export async function createNetwork(count, { delayMs, megabits } = {}) {
  /** @type {ChildProcess[]} */
  const holders = [];
  /** @type {ChildProcess[]} */
  const wires = [];
  /** @type {(Host & { holder: ChildProcess })[]} */
  const hosts = [];
  /** @type {Network["close"]} */
  async function close() {
    for (const wire of wires) wire.stdin?.destroy();
    const live = holders.filter((holder) => holder.kill("SIGKILL"));
    await Promise.all(live.map((holder) => once(holder, "exit")));
  }

  const addresses = Array.from({ length: count }, (_, index) => ({
    name: `host${index}`,
    address: `10.0.0.${index + 1}`,
  }));
  try {
    const networkSwitch = await hold("mount -t tmpfs tmpfs /dev/shm");
    holders.push(networkSwitch);
    ip(networkSwitch, "link add bridge0 up type bridge");
    for (const { name, address } of addresses) {
      const names = addresses.map(
        (host) => `${host.name === name ? "127.0.1.1" : host.address} ${host.name}`,
      );
      const holder = await hold(HOST_SETUP, name, ["127.0.0.1 localhost", ...names].join("\n"));
      holders.push(holder);
      hosts.push({ name, address, holder, command: (command) => inside(holder, command) });
      ip(
        networkSwitch,
        `link add ${name} up master bridge0 type veth peer eth0 netns ${holder.pid}`,
      );
      ip(holder, "link set lo up", `address add ${address}/24 dev eth0`, "link set eth0 up");
      nft(holder, FIREWALL);
      if (delayMs) wires.push(delayPort(networkSwitch, name, delayMs / 2));
      if (megabits) {
        const limit = `qdisc add dev eth0 root tbf rate ${megabits}mbit burst 128kb latency 200ms`;
        configure(holder, "tc", ["-batch", "-"], [limit]);
      }
    }
    for (const holder of holders) await linksUp(holder);
  } catch (error) {
    await close();
    throw error;
  }

  /** @type {(verbs: string[], a: number, b?: number) => void} */
  function editLinks(verbs, a, b) {
    const others = b === undefined ? [...hosts.keys()].filter((index) => index !== a) : [b];
    /** @type {(at: number, from: number) => void} */
    const edit = (at, from) => {
      const [host, peer] = [hosts[at], hosts[from]];
      if (!host || !peer) throw new RangeError(`There is no link between hosts ${at} and ${from}.`);
      nft(host.holder, ...verbs.map((verb) => `${verb} element ip links cut { ${peer.address} }`));
    };
    for (const other of others) {
      edit(a, other);
      edit(other, a);
    }
  }

  return {
    hosts,
    cut: (a, b) => editLinks(["add"], a, b),
    // nftables refuses to delete what is not there, so this adds first.
    heal: (a, b) => editLinks(["add", "delete"], a, b),
    close,
  };
}
