// One process. In each round a rank runs the whole program whatever fails, recovers, and lets the
// newcomers in. Each reports what it saw.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { isPoisoned, perform, tryEveryLink } from "./calls.js";
import { admitNewcomers, joinGroup } from "./growth.js";
import { ask, describeError, tell } from "./messages.js";
import { NETWORK_FAULTS } from "./plan.js";
import { resources } from "./resources.js";

/** @import { DistError, InitOptions, ProcessGroup, Recovery } from "@rankwise/core" */
/** @import { Values } from "./calls.js" */
/** @import { Growth } from "./growth.js" */
/** @import { ErrorReport } from "./messages.js" */
/** @import { Fault, Plan, Step } from "./plan.js" */
/** @typedef {{ plan: Plan, id: number, env: Record<string, string>, initMethod?: string | undefined }} Task What round.js sends to start a round. */
/**
 * @typedef {object} CallReport
 * @property {number} index The step's.
 * @property {number | undefined} sequence The call's number in its group, if it was a collective.
 * @property {boolean | undefined} [isRight] Missing if the call failed, or this rank had no part.
 * @property {ErrorReport} [error]
 * @property {number} [ms] How long the call took to fail.
 */
/**
 * @typedef {Recovery & { error?: never, ranks: readonly number[], isRight: boolean | undefined }} Shrunk
 *   A shrink that gave a group. `isRight` is for a call in that group, and is missing if it failed.
 */
/** @typedef {Shrunk | { error: ErrorReport }} Attempt */
/**
 * @typedef {object} Report
 * @property {CallReport[]} calls
 * @property {Attempt[] | undefined} [attempts] Each shrink, if the world failed.
 * @property {Growth | undefined} [growth]
 * @property {string[]} leaked All that the process holds, if that is more than before the round.
 * @property {boolean} wroteLate Whether a call wrote to its buffers after it had settled.
 */

/**
 * Fails the group, but leaves this rank alive to use its buffers again.
 * @type {(group: ProcessGroup) => void}
 */
function abortCall(group) {
  const controller = new AbortController();
  const options = { tag: 99, signal: controller.signal };
  group.recv(new Int8Array(1), "any", options).catch(() => {});
  controller.abort("chaos");
}

/** @type {(fault: Fault, group: ProcessGroup) => Promise<void>} */
async function inject(fault, group) {
  for (const end = performance.now() + fault.delayMs; performance.now() < end;);
  if (fault.kind === "kill") process.kill(process.pid, "SIGKILL");
  if (fault.kind === "exit") process.exit(1);
  if (fault.kind === "freeze") process.kill(process.pid, "SIGSTOP");
  if (fault.kind === "abort") abortCall(group);
  if (NETWORK_FAULTS.includes(fault.kind)) await ask("fault");
}

/** @type {(group: ProcessGroup, step: Step, index: number, poisoned: Values[]) => Promise<CallReport>} */
async function runStep(group, step, index, poisoned) {
  const before = group.sequence;
  const start = performance.now();
  const performed = perform(group, step, index, poisoned);
  const sequence = group.sequence > before ? group.sequence : undefined;
  try {
    return { index, sequence, isRight: await performed };
  } catch (error) {
    const ms = performance.now() - start;
    return { index, sequence, error: describeError(/** @type {DistError} */ (error)), ms };
  }
}

/** @type {(plan: Plan, groups: (ProcessGroup | null)[], poisoned: Values[]) => Promise<CallReport[]>} */
async function runProgram(plan, groups, poisoned) {
  const { steps, fault, closingFrom } = plan;
  const isVictim = groups[0]?.rank === fault?.victim;
  const calls = [];
  for (const [index, planned] of steps.entries()) {
    // The closing steps then show every rank alike whether data was lost.
    if (isVictim && fault?.healsAfterMs && index === closingFrom) await ask("healed");
    const group = groups[planned.group];
    if (!group) continue;
    const isFaulty = isVictim && index === fault?.at;
    // The victim's call is in flight when the fault is injected.
    /** @type {Step} */
    const step = isFaulty ? { ...planned, ...(fault.change ?? { mode: "background" }) } : planned;
    calls.push(runStep(group, step, index, poisoned));
    if (isFaulty) await inject(fault, group);
    if (step.mode !== "background") await calls.at(-1);
  }
  return Promise.all(calls);
}

/**
 * Shrinks until a group works, and gives that, or until a shrink fails.
 * @type {(plan: Plan, world: ProcessGroup, attempts: Attempt[]) => Promise<ProcessGroup | undefined>}
 */
async function recover({ fault }, world, attempts) {
  for (let group = world; ;) {
    const shrinking = group.shrink();
    if (world.rank === fault?.diesInShrink) {
      await sleep(fault.delayMs);
      process.kill(process.pid, "SIGKILL");
    }
    const next = await shrinking.catch(
      (/** @type {DistError} */ error) => void attempts.push({ error: describeError(error) }),
    );
    await group.close();
    if (!next) return undefined;
    group = next;
    const isRight = await tryEveryLink(group).catch(() => undefined);
    attempts.push({ ranks: group.ranks, ...next.recovery, isRight });
    if (isRight !== undefined) return group;
  }
}

/** @type {(plan: Plan, options: InitOptions, poisoned: Values[]) => Promise<Pick<Report, "calls" | "attempts" | "growth">>} */
async function runRank(plan, options, poisoned) {
  const elastic = plan.newcomers.length > 0;
  const world = await initProcessGroup({ ...options, elastic });
  /** @type {(ProcessGroup | null)[]} */
  const groups = [world];
  for (const members of plan.groups.slice(1)) groups.push(await world.newGroup(members));
  // No fault may be injected while a rank is still starting up.
  await ask("ready");

  const calls = await runProgram(plan, groups, poisoned);
  const hasWorldFailed = calls.some(({ index, error }) => error && plan.steps[index]?.group === 0);
  /** @type {Attempt[] | undefined} */
  const attempts = hasWorldFailed ? [] : undefined;
  const group = attempts ? await recover(plan, world, attempts) : world;
  if (group && elastic) return { calls, attempts, growth: await admitNewcomers(group, world.rank) };
  await group?.close();
  return { calls, attempts };
}

/** @type {(task: Task) => Promise<Report>} */
async function takePart({ plan, id, initMethod }) {
  const { layout, heartbeatTimeoutMs } = plan;
  const heldBefore = resources();
  const backend = glooTcp({
    sharedMemory: layout !== "tcp",
    heartbeatTimeoutMs,
    interface: initMethod && "eth0",
  });
  const options = { backend, initMethod, timeoutMs: 40_000 };
  const newcomer = plan.newcomers[id - plan.size];
  /** @type {Values[]} */
  const poisoned = [];
  const seen = newcomer
    ? { calls: [], growth: await joinGroup(options, newcomer, id) }
    : await runRank(plan, options, poisoned);
  const held = resources();
  const leaked = held.length > heldBefore.length ? held : [];
  return { ...seen, leaked, wroteLate: !poisoned.every(isPoisoned) };
}

for (let [message] = await once(process, "message"); ;) {
  const task = /** @type {Task} */ (message);
  Object.assign(process.env, task.env);
  const report = await takePart(task);
  if (task.plan.exitingRanks.includes(task.id)) {
    await tell("report", report);
    break;
  }
  message = await ask("report", report);
}
// From here the process has to end by itself.
process.disconnect();
