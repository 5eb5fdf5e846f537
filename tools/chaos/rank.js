// One rank. In each round it runs the whole program whatever fails, recovers, and reports what it saw.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { defined } from "../narrow.js";
import { isPoisoned, perform } from "./calls.js";
import { resources } from "./resources.js";

/** @import { DistError, ProcessGroup, Recovery } from "@rankwise/core" */
/** @import { Values } from "./calls.js" */
/** @import { Fault, Plan, Step } from "./plan.js" */
/** @typedef {"ready" | "cut" | "report"} Topic Of a message from a rank to round.js. */
/** @typedef {{ plan: Plan, env: Record<string, string> }} Task What round.js sends to start a round. */
/**
 * @typedef {object} ErrorReport
 * @property {DistError["code"]} code
 * @property {readonly number[]} worldRanks
 * @property {string} message
 * @property {string | undefined} cause The cause's message.
 */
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
 * @property {Attempt[] | undefined} attempts Each shrink, if the world failed.
 * @property {string[]} leaked All that the process holds, if that is more than before the round.
 * @property {boolean} wroteLate Whether a call wrote to its buffers after it had settled.
 */

/** @type {(topic: Topic, value?: Report) => Promise<unknown>} */
const tell = (topic, value) => new Promise((resolve) => process.send?.([topic, value], resolve));

/**
 * Sends a message to round.js, and resolves to its reply.
 * @type {(topic: Topic, value?: Report) => Promise<unknown>}
 */
async function ask(topic, value) {
  const [[answer]] = await Promise.all([once(process, "message"), tell(topic, value)]);
  return answer;
}

/** @type {(error: DistError) => ErrorReport} */
const describeError = ({ code, worldRanks, message, cause }) => ({
  code,
  worldRanks,
  message,
  cause: cause instanceof Error ? cause.message : undefined,
});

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

/** @type {(fault: Fault, layout: Plan["layout"], group: ProcessGroup) => Promise<void>} */
async function inject(fault, layout, group) {
  for (const end = performance.now() + fault.delayMs; performance.now() < end;);
  if (fault.kind === "kill") process.kill(process.pid, "SIGKILL");
  if (fault.kind === "exit") process.exit(1);
  if (fault.kind === "freeze") process.kill(process.pid, "SIGSTOP");
  if (fault.kind === "abort") abortCall(group);
  if (layout === "namespaces") await ask("cut");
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
  const { steps, fault, layout } = plan;
  const calls = [];
  for (const [index, planned] of steps.entries()) {
    const group = groups[planned.group];
    if (!group) continue;
    const isFaulty = index === fault?.at && groups[0]?.rank === fault.victim;
    // The victim's call is in flight when the fault is injected.
    /** @type {Step} */
    const step = isFaulty ? { ...planned, ...(fault.change ?? { mode: "background" }) } : planned;
    calls.push(runStep(group, step, index, poisoned));
    if (isFaulty) await inject(fault, layout, group);
    if (step.mode !== "background") await calls.at(-1);
  }
  return Promise.all(calls);
}

/**
 * Shrinks until a group works, or until a shrink fails.
 * @type {(plan: Plan, world: ProcessGroup) => Promise<Attempt[]>}
 */
async function recover({ steps, fault }, world) {
  /** @type {Attempt[]} */
  const attempts = [];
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
    if (!next) return attempts;
    group = next;
    const step = { ...defined(steps.at(-2)), count: 1000 };
    const isRight = await perform(group, step, 0).catch(() => undefined);
    attempts.push({ ranks: group.ranks, ...next.recovery, isRight });
    if (isRight !== undefined) return group.close().then(() => attempts);
  }
}

/** @type {(plan: Plan) => Promise<Report>} */
async function takePart(plan) {
  const { layout, heartbeatTimeoutMs, steps } = plan;
  const heldBefore = resources();
  const world = await initProcessGroup({
    backend: glooTcp({ sharedMemory: layout !== "tcp", heartbeatTimeoutMs }),
    timeoutMs: 40_000,
  });
  /** @type {(ProcessGroup | null)[]} */
  const groups = [world];
  for (const members of plan.groups.slice(1)) groups.push(await world.newGroup(members));
  // No fault may be injected while a rank is still starting up.
  await ask("ready");

  /** @type {Values[]} */
  const poisoned = [];
  const calls = await runProgram(plan, groups, poisoned);
  const hasWorldFailed = calls.some(({ index, error }) => error && steps[index]?.group === 0);
  const attempts = hasWorldFailed ? await recover(plan, world) : undefined;
  if (!hasWorldFailed) await world.close();
  const held = resources();
  const leaked = held.length > heldBefore.length ? held : [];
  return { calls, attempts, leaked, wroteLate: !poisoned.every(isPoisoned) };
}

for (let [task] = await once(process, "message"); ;) {
  const { plan, env } = /** @type {Task} */ (task);
  Object.assign(process.env, env);
  const report = await takePart(plan);
  if (plan.exitingRanks.includes(Number(env.RANK))) {
    await tell("report", report);
    break;
  }
  task = await ask("report", report);
}
// From here the process has to end by itself.
process.disconnect();
