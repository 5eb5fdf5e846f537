// Several hosts on this machine, in Linux namespaces, on a network that can be given faults.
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

/** @typedef {number | readonly number[]} Hosts By index. */
/** @typedef {keyof typeof ANSWERS} Answer What a firewall does with a packet that it stops. */

/**
 * Each fault lasts until `heal`. Of two that stop the same packet, the later one decides.
 * @typedef {object} Network
 * @property {Host[]} hosts
 * @property {(a: Hosts, b?: Hosts) => void} cut Silently drops all packets between `a` and `b`, which
 *   is all other hosts unless given. A host that is in both loses its loopback too.
 * @property {(a: Hosts, b?: Hosts) => void} reset As `cut`, but answers each packet with a TCP reset.
 * @property {(host: number) => void} deafen The host drops the data that others send it, but still
 *   gets their bare ACKs and makes connections.
 * @property {(host: number, seconds: number, answer: Answer) => void} forgetFlows The host's firewall
 *   forgets the connections that exist now, and any later one that has been idle for `seconds`.
 * @property {(host: number) => void} unplug Takes the host's link down at the switch.
 * @property {() => Promise<void>} heal
 * @property {() => Promise<void>} close
 */

// A reset must pass, since the firewall at the other end may have sent it.
const FIREWALL = `
table ip faults {
  chain input { type filter hook input priority 0; }
  chain refuse { tcp flags rst accept; reject with tcp reset; }
}`;
const ANSWERS = { drop: "drop", reset: "goto refuse" };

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

/** @type {(holder: ChildProcess, setting: string, value: number | string) => void} */
function setSysctl(holder, setting, value) {
  configure(holder, "tee", [`/proc/sys/net/${setting}`], [`${value}`]);
}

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
 * @param {ChildProcess} networkSwitch
 * @param {(Host & { holder: ChildProcess })[]} hosts
 * @returns {Omit<Network, "hosts" | "close">}
 */
function faultsOf(networkSwitch, hosts) {
  /** @type {Set<number>} */
  const filtered = new Set();
  /** @type {Set<number>} */
  const unplugged = new Set();

  /** @type {(index: number) => (typeof hosts)[number]} */
  function hostAt(index) {
    const host = hosts[index];
    if (!host) throw new RangeError(`There is no host ${index} among these ${hosts.length}.`);
    return host;
  }

  /** @type {(host: number, ...rules: string[]) => void} */
  function filter(host, ...rules) {
    nft(hostAt(host).holder, ...rules.map((rule) => `insert rule ip faults input ${rule}`));
    filtered.add(host);
  }

  /** @type {(answer: Answer, a: Hosts, b?: Hosts) => void} */
  function separate(answer, a, b) {
    const near = [a].flat();
    const far = [b ?? [...hosts.keys()].filter((host) => !near.includes(host))].flat();
    for (const host of new Set([...near, ...far])) {
      const peers = [...(near.includes(host) ? far : []), ...(far.includes(host) ? near : [])];
      const sources = peers.map((peer) =>
        peer === host ? "iif lo" : `ip saddr ${hostAt(peer).address}`,
      );
      filter(host, ...sources.map((source) => `${source} ${ANSWERS[answer]}`));
    }
  }

  return {
    cut: (a, b) => separate("drop", a, b),
    reset: (a, b) => separate("reset", a, b),
    deafen: (host) => filter(host, "iif eth0 tcp flags psh drop"),
    forgetFlows(host, seconds, answer) {
      // Or the tracker would take up a connection again from any of its packets.
      setSysctl(hostAt(host).holder, "netfilter/nf_conntrack_tcp_loose", 0);
      setSysctl(hostAt(host).holder, "netfilter/nf_conntrack_tcp_timeout_established", seconds);
      filter(host, `iif eth0 ct state invalid ${ANSWERS[answer]}`);
    },
    unplug(host) {
      ip(networkSwitch, `link set ${hostAt(host).name} down`);
      unplugged.add(host);
    },
    async heal() {
      for (const host of filtered) nft(hostAt(host).holder, "flush chain ip faults input");
      filtered.clear();
      const plugged = [...unplugged].map(hostAt);
      unplugged.clear();
      for (const { name } of plugged) ip(networkSwitch, `link set ${name} up`);
      for (const { holder } of plugged) await linksUp(holder);
    },
  };
}

/**
 * Makes `count` hosts on one switch: host0 at 10.0.0.1, host1 at 10.0.0.2 and so on, each on eth0.
 * `delayMs` is added between any two hosts, each way. `megabits` limits what each host sends a second.
 * Give a `congestionControl` to time a recovery: BBR, some kernels' default, may crawl after an outage.
 * @param {number} count
 * @param {{ delayMs?: number | undefined, megabits?: number | undefined, congestionControl?: string }} [options]
 * @returns {Promise<Network>}
 */
export async function createNetwork(count, { delayMs, megabits, congestionControl } = {}) {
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
  /** @type {ChildProcess} */
  let networkSwitch;
  try {
    networkSwitch = await hold("mount -t tmpfs tmpfs /dev/shm");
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
      if (congestionControl) setSysctl(holder, "ipv4/tcp_congestion_control", congestionControl);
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

  return { hosts, ...faultsOf(networkSwitch, hosts), close };
}
