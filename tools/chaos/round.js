// Runs one round's ranks, and does to them what they cannot do to themselves.
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { TcpStore } from "@rankwise/store";
import { range } from "./calls.js";

const HANG_MS = 60_000;

const folders = new Set();
function remove(folder) {
  folders.delete(folder);
  rmSync(folder, { recursive: true });
}
process.on("exit", () => folders.forEach(remove));

/** `ended` resolves at the rank's report, or at its exit if it dies or is to leave. */
function startRank(child, plan, rank, variables) {
  const env = { ...variables, RANK: `${rank}`, RANKWISE_HOST_ID: `host${plan.hosts[rank]}` };
  const ending = { stderr: "", report: undefined };
  const abandon = new AbortController();
  const next = (event) => once(child, event, { signal: abandon.signal });
  const noteOutput = (text) => (ending.stderr += text);
  const tell = (message) => child.send(message, () => {});

  child.stderr.on("data", noteOutput);
  const exited = next("close").then(([code, signal]) => (ending.exit = signal ?? code));
  const reported = next("report").then(([report]) => {
    ending.report = report;
    return plan.leavers.includes(rank) ? exited : undefined;
  });
  const ended = Promise.race([exited, reported]).then(() => {
    abandon.abort();
    child.stderr.off("data", noteOutput);
    return ending;
  });
  tell({ plan, env });
  return { child, ended, next, proceed: () => tell("go") };
}

function linksToCut({ size, fault: { kind, victim, otherEnd, side } }) {
  if (kind === "cut") return [[victim, otherEnd]];
  const otherSide = range(size).filter((rank) => !side.includes(rank));
  return side.flatMap((rank) => otherSide.map((other) => [rank, other]));
}

function cutLinks(plan, ranks, network) {
  // Links are cut one by one, but a partition has to come all at once.
  const held = plan.fault.kind === "partition" ? ranks : [];
  for (const { child } of held) child.kill("SIGSTOP");
  for (const link of linksToCut(plan)) network.cut(...link);
  for (const { child } of held) child.kill("SIGCONT");
}

async function direct(plan, ranks, network) {
  const { kind, victim } = plan.fault;
  await Promise.all(ranks.map((rank) => rank.next("ready")));
  for (const rank of ranks) rank.proceed();
  if (network) {
    await ranks[victim].next("cut");
    cutLinks(plan, ranks, network);
    ranks[victim].proceed();
  } else if (kind === "freeze") {
    await Promise.all(ranks.toSpliced(victim, 1).map(({ ended }) => ended));
    ranks[victim].child.kill("SIGCONT");
  }
}

async function supervise(plan, ranks, network) {
  direct(plan, ranks, network).catch((error) => {
    // A rank that ends before its cue shows in the verdict.
    if (error.name !== "AbortError") throw error;
  });
  const hung = new Set(range(plan.size));
  let isOverdue = false;
  const watchdog = setTimeout(() => {
    isOverdue = true;
    for (const rank of hung) ranks[rank].child.kill("SIGKILL");
  }, HANG_MS);
  for (const rank of hung) void ranks[rank].ended.then(() => isOverdue || hung.delete(rank));
  const endings = await Promise.all(ranks.map(({ ended }) => ended));
  clearTimeout(watchdog);
  return { endings, hung: [...hung] };
}

/** The crew has a network if the plan's layout is namespaces. */
export async function runRound(plan, crew) {
  const { network } = crew;
  // The namespaces have a /dev/shm each, in which this folder would not be.
  const parent = !network && existsSync("/dev/shm") ? "/dev/shm" : tmpdir();
  const sharedDir = mkdtempSync(join(parent, "chaos-"));
  folders.add(sharedDir);
  // In the namespaces rank 0 hosts the store.
  const store = network ? undefined : await TcpStore.listen({ host: "127.0.0.1", port: 0 });
  const variables = {
    WORLD_SIZE: `${plan.size}`,
    MASTER_ADDR: network?.hosts[0].address ?? "127.0.0.1",
    MASTER_PORT: `${store?.port ?? 20_000 + (plan.seed % 10_000)}`,
    TORCHELASTIC_USE_AGENT_STORE: store ? "True" : "False",
    RANKWISE_SHM_DIR: sharedDir,
  };
  try {
    const ranks = range(plan.size).map((rank) =>
      startRank(crew.member(rank), plan, rank, variables),
    );
    return { ...(await supervise(plan, ranks, network)), leftFiles: readdirSync(sharedDir) };
  } finally {
    if (network) for (const link of linksToCut(plan)) network.heal(...link);
    await store?.close();
    remove(sharedDir);
  }
}
