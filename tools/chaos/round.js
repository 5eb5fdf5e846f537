// Runs one round's processes, gives them the faults that come from outside, and collects their reports.
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { TcpStore } from "@rankwise/store";
import { defined } from "../narrow.js";
import { range } from "./calls.js";
import { NETWORK_FAULTS } from "./plan.js";

/** @import { ChildProcess } from "node:child_process" */
/** @import { Network } from "rankwise-test-utils/netns" */
/** @import { Topic } from "./messages.js" */
/** @import { Plan } from "./plan.js" */
/** @import { RankPool } from "./pool.js" */
/** @import { Report, Task } from "./rank.js" */
/**
 * @typedef {object} Outcome How a rank ended the round.
 * @property {string} stderr
 * @property {Report} [report]
 * @property {number | NodeJS.Signals} [exit] The code or signal, if its process ended.
 */
/**
 * @typedef {object} RunningRank
 * @property {ChildProcess} child
 * @property {Promise<Outcome>} ended Resolves at the rank's report, or at its exit if it dies or is
 *   one of the plan's `exitingRanks`.
 * @property {(event: Topic | "close") => ReturnType<typeof once>} next Rejects if the rank ends first.
 * @property {(answer?: boolean) => void} proceed Replies to the rank's last message.
 */
/**
 * @typedef {object} RoundResult
 * @property {Outcome[]} outcomes Of the ranks, and then of the newcomers.
 * @property {number[]} hung The ranks that the watchdog killed.
 * @property {string[]} leftFiles What remains in the folder for shared memory.
 */

const HANG_MS = 60_000;

/** @type {Set<string>} */
const folders = new Set();
/** @type {(folder: string) => void} */
function remove(folder) {
  folders.delete(folder);
  rmSync(folder, { recursive: true });
}
process.on("exit", () => folders.forEach(remove));

/** @type {(child: ChildProcess, task: Task) => RunningRank} */
function startRank(child, task) {
  /** @type {Outcome} */
  const outcome = { stderr: "" };
  const abandon = new AbortController();
  /** @type {RunningRank["next"]} */
  const next = (event) => once(child, event, { signal: abandon.signal });
  /** @type {(text: string) => string} */
  const noteOutput = (text) => (outcome.stderr += text);
  /** @type {(message: Task | boolean) => boolean} */
  const tell = (message) => child.send(message, () => {});

  child.stderr?.on("data", noteOutput);
  const exited = next("close").then(([code, signal]) => (outcome.exit = signal ?? code));
  const reported = next("report").then(([report]) => {
    outcome.report = report;
    return task.plan.exitingRanks.includes(task.id) ? exited : undefined;
  });
  const ended = Promise.race([exited, reported]).then(() => {
    abandon.abort();
    child.stderr?.off("data", noteOutput);
    return outcome;
  });
  tell(task);
  return { child, ended, next, proceed: (answer = true) => tell(answer) };
}

/** @type {(plan: Plan, ranks: RunningRank[], network: Network) => void} */
function breakNetwork({ size, fault }, ranks, network) {
  const { kind, victim, otherEnd, side = [victim], outage = "cut" } = defined(fault);
  if (outage !== "cut") return network[outage](victim);
  const beyond = otherEnd ?? range(size).filter((rank) => !side.includes(rank));
  // The hosts' firewalls change one by one, but a partition has to come all at once.
  const held = kind === "partition" ? ranks : [];
  for (const { child } of held) child.kill("SIGSTOP");
  network[kind === "reset" ? "reset" : "cut"](side, beyond);
  for (const { child } of held) child.kill("SIGCONT");
}

/**
 * Does what the fault needs from outside its victim.
 * @type {(plan: Plan, ranks: RunningRank[], network?: Network) => Promise<void>}
 */
async function serveFault(plan, ranks, network) {
  if (!plan.fault) return;
  const { kind, healsAfterMs } = plan.fault;
  const victim = defined(ranks[plan.fault.victim]);
  if (kind === "freeze") {
    await Promise.all(ranks.filter((rank) => rank !== victim).map(({ ended }) => ended));
    victim.child.kill("SIGCONT");
  }
  if (!network || !NETWORK_FAULTS.includes(kind)) return;
  await victim.next("fault");
  const due = healsAfterMs && sleep(healsAfterMs);
  breakNetwork(plan, ranks, network);
  victim.proceed();
  if (!due) return;
  await Promise.all([victim.next("healed"), due.then(network.heal)]);
  victim.proceed();
}

/**
 * Tells the members whether to go on calling `grow()`, and stalls the newcomer that is to stall.
 * @type {(plan: Plan, ranks: RunningRank[]) => Promise<unknown>}
 */
function serveNewcomers({ size, newcomers }, ranks) {
  const awaited = new Set(ranks.slice(size));
  /** @type {Promise<void>} */
  const growing = new Promise((resolve) => {
    for (const { child, ended, proceed } of ranks) {
      /** @type {() => void} */
      const answer = () => (resolve(), proceed(awaited.size > 0));
      child.on("is anyone awaited", answer);
      void ended.then(() => child.off("is anyone awaited", answer));
    }
  });
  const served = newcomers.map(async ({ stallMs }, index) => {
    const newcomer = defined(ranks[size + index]);
    if (stallMs) {
      await newcomer.next("stall");
      newcomer.child.kill("SIGSTOP");
      newcomer.proceed();
      await growing.then(() => sleep(stallMs));
      newcomer.child.kill("SIGCONT");
    }
  });
  for (const newcomer of awaited)
    void newcomer
      .next("joined")
      .catch(() => {})
      .then(() => awaited.delete(newcomer));
  return Promise.all(served);
}

/**
 * Starts the program once all processes are ready, and then serves them.
 * @type {(plan: Plan, ranks: RunningRank[], network?: Network) => Promise<void>}
 */
async function coordinate(plan, ranks, network) {
  await Promise.all(ranks.map((rank) => rank.next("ready")));
  for (const rank of ranks) rank.proceed();
  await Promise.all([serveFault(plan, ranks, network), serveNewcomers(plan, ranks)]);
}

/** @type {(plan: Plan, ranks: RunningRank[], network?: Network) => Promise<Omit<RoundResult, "leftFiles">>} */
async function supervise(plan, ranks, network) {
  coordinate(plan, ranks, network).catch((/** @type {Error} */ error) => {
    // An AbortError means that a rank ended early, which the checker reports.
    if (error.name !== "AbortError") throw error;
  });
  const hung = new Set(ranks.keys());
  let isOverdue = false;
  const watchdog = setTimeout(() => {
    isOverdue = true;
    for (const rank of hung) defined(ranks[rank]).child.kill("SIGKILL");
  }, HANG_MS);
  for (const rank of hung)
    void defined(ranks[rank]).ended.then(() => isOverdue || hung.delete(rank));
  const outcomes = await Promise.all(ranks.map(({ ended }) => ended));
  clearTimeout(watchdog);
  return { outcomes, hung: [...hung] };
}

/**
 * The pool must have a network exactly if the plan's layout is namespaces.
 * @type {(plan: Plan, pool: RankPool) => Promise<RoundResult>}
 */
export async function runRound(plan, pool) {
  const { network } = pool;
  // The namespaces have a /dev/shm each, in which this folder would not be.
  const parent = !network && existsSync("/dev/shm") ? "/dev/shm" : tmpdir();
  const sharedDir = mkdtempSync(join(parent, "chaos-"));
  folders.add(sharedDir);
  // In the namespaces rank 0 hosts the store, unless newcomers need one that outlives it.
  const storeFile = join(sharedDir, "store");
  const initMethod =
    network && plan.newcomers.length > 0 ? pathToFileURL(storeFile).href : undefined;
  const store = network ? undefined : await TcpStore.listen({ host: "127.0.0.1", port: 0 });
  const variables = {
    WORLD_SIZE: `${plan.size}`,
    MASTER_ADDR: network?.hosts[0]?.address ?? "127.0.0.1",
    MASTER_PORT: `${store?.port ?? 20_000 + (plan.seed % 10_000)}`,
    TORCHELASTIC_USE_AGENT_STORE: store ? "True" : "False",
    RANKWISE_SHM_DIR: sharedDir,
  };
  try {
    const ranks = plan.hosts.map((host, id) => {
      const env = { ...variables, RANK: `${id}`, RANKWISE_HOST_ID: `host${host}` };
      return startRank(pool.processOf(id), { plan, id, env, initMethod });
    });
    const result = await supervise(plan, ranks, network);
    // A process that is killed leaves the store's file behind.
    const leftFiles = readdirSync(sharedDir).filter((name) => !name.startsWith("store"));
    return { ...result, leftFiles };
  } finally {
    await network?.heal();
    await store?.close();
    remove(sharedDir);
  }
}
