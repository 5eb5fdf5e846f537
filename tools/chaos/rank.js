// One rank. In each round it runs the whole program whatever fails, recovers, and reports what it saw.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { isUntouched, perform } from "./calls.js";
import { resources } from "./resources.js";

const tell = (topic, value) => new Promise((resolve) => process.send([topic, value], resolve));
/** Gives the answer. */
async function ask(topic, value) {
  const [[answer]] = await Promise.all([once(process, "message"), tell(topic, value)]);
  return answer;
}

const describeError = ({ code, worldRanks, message, cause }) => ({
  code,
  worldRanks,
  message,
  cause: cause?.message,
});

/** Fails the group, but leaves this rank alive to use its buffers again. */
function abortCall(group) {
  const controller = new AbortController();
  const options = { tag: 99, signal: controller.signal };
  group.recv(new Int8Array(1), "any", options).catch(() => {});
  controller.abort("chaos");
}

async function strike({ layout, fault }, group) {
  for (const end = performance.now() + fault.delayMs; performance.now() < end;);
  if (fault.kind === "kill") process.kill(process.pid, "SIGKILL");
  if (fault.kind === "exit") process.exit(1);
  if (fault.kind === "freeze") process.kill(process.pid, "SIGSTOP");
  if (fault.kind === "abort") abortCall(group);
  if (layout === "namespaces") await ask("cut");
}

async function runStep(group, step, index, spent) {
  const before = group.sequence;
  const start = performance.now();
  const performed = perform(group, step, index, spent);
  const sequence = group.sequence > before ? group.sequence : undefined;
  try {
    return { index, sequence, isRight: await performed };
  } catch (error) {
    return { index, sequence, error: describeError(error), ms: performance.now() - start };
  }
}

async function runProgram(plan, groups, spent) {
  const { steps, fault } = plan;
  const calls = [];
  for (const [index, planned] of steps.entries()) {
    const group = groups[planned.group];
    if (!group) continue;
    const isStruck = index === fault.at && groups[0].rank === fault.victim;
    // The victim's call is in flight when the fault strikes.
    const step = isStruck ? { ...planned, ...(fault.twist ?? { mode: "background" }) } : planned;
    calls.push(runStep(group, step, index, spent));
    if (isStruck) await strike(plan, group);
    if (step.mode !== "background") await calls.at(-1);
  }
  return Promise.all(calls);
}

/** Shrinks until a group works. Gives each attempt's result. */
async function recover({ steps, fault }, world) {
  const attempts = [];
  for (let group = world; ;) {
    const shrinking = group.shrink();
    if (world.rank === fault.diesInShrink) {
      await sleep(fault.delayMs);
      process.kill(process.pid, "SIGKILL");
    }
    const next = await shrinking.catch(
      (error) => void attempts.push({ error: describeError(error) }),
    );
    await group.close();
    if (!next) return attempts;
    group = next;
    const isRight = await perform(group, { ...steps.at(-2), count: 1000 }, 0).catch(() => {});
    attempts.push({ ranks: group.ranks, ...group.recovery, isRight });
    if (isRight !== undefined) return group.close().then(() => attempts);
  }
}

async function playRound(plan) {
  const { layout, heartbeatTimeoutMs, steps } = plan;
  const heldBefore = resources();
  const world = await initProcessGroup({
    backend: glooTcp({ sharedMemory: layout !== "tcp", heartbeatTimeoutMs }),
    timeoutMs: 40_000,
  });
  const groups = [world];
  for (const members of plan.groups.slice(1)) groups.push(await world.newGroup(members));
  // No fault may strike a rank that is still starting up.
  await ask("ready");

  const spent = [];
  const calls = await runProgram(plan, groups, spent);
  const hasWorldFailed = calls.some(({ index, error }) => error && steps[index].group === 0);
  const attempts = hasWorldFailed ? await recover(plan, world) : await world.close();
  const held = resources();
  const leaked = held.length > heldBefore.length ? held : [];
  return { calls, attempts, leaked, wroteLate: !spent.every(isUntouched) };
}

for (let [order] = await once(process, "message"); ;) {
  const { plan, env } = order;
  Object.assign(process.env, env);
  const report = await playRound(plan);
  if (plan.leavers.includes(Number(env.RANK))) {
    await tell("report", report);
    break;
  }
  order = await ask("report", report);
}
// From here the process has to end by itself.
process.disconnect();
