// Runs one round's ranks, cuts their links or resumes a frozen one, and collects their reports.
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { TcpStore } from "@rankwise/store";
import { defined } from "../narrow.js";
import { range } from "./calls.js";

/** @import { ChildProcess } from "node:child_process" */
/** @import { Network } from "rankwise-test-utils/netns" */
/** @import { Plan } from "./plan.js" */
/** @import { RankPool } from "./pool.js" */
/** @import { Report, Task, Topic } from "./rank.js" */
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
 * @property {() => void} proceed Replies to the rank's last message.
 */
/**
 * @typedef {object} RoundResult
 * @property {Outcome[]} outcomes By rank.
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

/** @type {(child: ChildProcess, plan: Plan, rank: number, variables: Task["env"]) => RunningRank} */
function startRank(child, plan, rank, variables) {
  const env = { ...variables, RANK: `${rank}`, RANKWISE_HOST_ID: `host${plan.hosts[rank]}` };
  /** @type {Outcome} */
  const outcome = { stderr: "" };
  const abandon = new AbortController();
  /** @type {RunningRank["next"]} */
  const next = (event) => once(child, event, { signal: abandon.signal });
  /** @type {(text: string) => string} */
  const noteOutput = (text) => (outcome.stderr += text);
  /** @type {(message: Task | "go") => boolean} */
  const tell = (message) => child.send(message, () => {});

  child.stderr?.on("data", noteOutput);
  const exited = next("close").then(([code, signal]) => (outcome.exit = signal ?? code));
  const reported = next("report").then(([report]) => {
    outcome.report = report;
    return plan.exitingRanks.includes(rank) ? exited : undefined;
  });
  const ended = Promise.race([exited, reported]).then(() => {
    abandon.abort();
    child.stderr?.off("data", noteOutput);
    return outcome;
  });
  tell({ plan, env });
  return { child, ended, next, proceed: () => tell("go") };
}

/** @type {(plan: Plan) => [number, number][]} */
function linksToCut({ size, fault }) {
  const { victim, otherEnd, side = [] } = defined(fault);
  if (otherEnd !== undefined) return [[victim, otherEnd]];
  const otherSide = range(size).filter((rank) => !side.includes(rank));
  return side.flatMap((rank) => otherSide.map((other) => [rank, other]));
}

/** @type {(plan: Plan, ranks: RunningRank[], network: Network) => void} */
function cutLinks(plan, ranks, network) {
  // Links are cut one by one, but a partition has to come all at once.
  const held = plan.fault?.kind === "partition" ? ranks : [];
  for (const { child } of held) child.kill("SIGSTOP");
  for (const link of linksToCut(plan)) network.cut(...link);
  for (const { child } of held) child.kill("SIGCONT");
}

/**
 * Starts the program once all ranks are ready. Then cuts the links, or resumes the frozen victim.
 * @type {(plan: Plan, ranks: RunningRank[], network?: Network) => Promise<void>}
 */
async function coordinate(plan, ranks, network) {
  await Promise.all(ranks.map((rank) => rank.next("ready")));
  for (const rank of ranks) rank.proceed();
  if (!plan.fault) return;
  const victim = defined(ranks[plan.fault.victim]);
  if (network) {
    await victim.next("cut");
    cutLinks(plan, ranks, network);
    victim.proceed();
  } else if (plan.fault.kind === "freeze") {
    await Promise.all(ranks.filter((rank) => rank !== victim).map(({ ended }) => ended));
    victim.child.kill("SIGCONT");
  }
}

/** @type {(plan: Plan, ranks: RunningRank[], network?: Network) => Promise<Omit<RoundResult, "leftFiles">>} */
async function supervise(plan, ranks, network) {
  coordinate(plan, ranks, network).catch((/** @type {Error} */ error) => {
    // An AbortError means that a rank ended early, which the checker reports.
    if (error.name !== "AbortError") throw error;
  });
  const hung = new Set(range(plan.size));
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
  // In the namespaces rank 0 hosts the store.
  const store = network ? undefined : await TcpStore.listen({ host: "127.0.0.1", port: 0 });
  const variables = {
    WORLD_SIZE: `${plan.size}`,
    MASTER_ADDR: network?.hosts[0]?.address ?? "127.0.0.1",
    MASTER_PORT: `${store?.port ?? 20_000 + (plan.seed % 10_000)}`,
    TORCHELASTIC_USE_AGENT_STORE: store ? "True" : "False",
    RANKWISE_SHM_DIR: sharedDir,
  };
  try {
    const ranks = range(plan.size).map((rank) =>
      startRank(pool.processOf(rank), plan, rank, variables),
    );
    return { ...(await supervise(plan, ranks, network)), leftFiles: readdirSync(sharedDir) };
  } finally {
    if (network) for (const link of linksToCut(plan)) network.heal(...link);
    await store?.close();
    remove(sharedDir);
  }
}
