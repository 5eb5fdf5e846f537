// Under --on-failure continue, a lost worker that will never exit does not keep the job from ending.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { elasticJob, inGroupOf, isDone } from "./elastic-job.js";
import { IDLE, isAlive, launch, script } from "./harness.js";

const CONTINUE = "--on-failure continue --shutdown-timeout 1000";
const NEVER_GROW = { NEVER_GROW: "1" };

test.each([
  ["is frozen", "SIGSTOP", {}],
  ["hangs", "SIGWINCH", { TIMEOUT_MS: "2000" }],
])("an expelled rank that %s is killed once the survivors have ended", async (_, signal, env) => {
  const job = await elasticJob(CONTINUE, { ...NEVER_GROW, ...env });
  const node = job.node("--nproc-per-node 3");
  const [victim] = await node.recorded(3);
  process.kill(victim.pid, signal);
  await node.recorded(2, inGroupOf(2));
  expect(isAlive(victim.pid)).toBe(true);
  job.finish();
  const { status, report, records } = await node.result();
  expect(status).toBe(0);
  expect(report).toMatch(/lost: rank 0 .* was expelled from its group, so the launcher killed it/);
  expect(records.filter(({ rank }) => rank === 0)).toEqual([victim]);
  expect(isAlive(victim.pid)).toBe(false);
});

test.each([0, 1])("so is one that is alone on node %i", async (lonely) => {
  const job = await elasticJob(`${CONTINUE} --nnodes 2`, NEVER_GROW);
  const alone = job.node(`--node-rank ${lonely}`);
  const others = job.node(`--node-rank ${1 - lonely} --nproc-per-node 2`);
  const [[victim]] = await Promise.all([alone.recorded(1), others.recorded(2)]);
  process.kill(victim.pid, "SIGSTOP");
  await others.recorded(2, inGroupOf(2));
  job.finish();
  expect(await Promise.all([alone.exited, others.exited])).toEqual([0, 0]);
  expect(isAlive(victim.pid)).toBe(false);
});

test("so is one on a node that has lost the coordinator", async () => {
  const job = await elasticJob(`${CONTINUE} --nnodes 2`, NEVER_GROW);
  const [host, guest] = [job.node(), job.node("--node-rank 1 --nproc-per-node 3")];
  const [victim] = await guest.recorded(3, inGroupOf(4));
  host.child.kill("SIGKILL");
  await guest.recorded(3, inGroupOf(3));
  process.kill(victim.pid, "SIGSTOP");
  await guest.recorded(2, inGroupOf(2));
  job.finish();
  expect(await guest.exited).toBe(0);
});

test("a rank that closed early is left to finish, though the others shrank without it", async () => {
  const job = await elasticJob(CONTINUE, { ...NEVER_GROW, LEAVE_EARLY: "1" });
  const node = job.node("--nproc-per-node 3");
  await node.recorded(2, inGroupOf(2));
  job.finish();
  await node.recorded(2, isDone);
  await sleep(1000);
  job.finish(".late");
  const { status, report, records } = await node.result();
  expect({ status, report }).toEqual({ status: 0, report: "" });
  expect(records.filter(isDone)).toHaveLength(3);
});

test("every crash that the group went on without is a loss", async () => {
  const job = await elasticJob(CONTINUE, NEVER_GROW);
  const node = job.node("--nproc-per-node 3");
  const [first, second] = await node.recorded(3);
  process.kill(first.pid, "SIGUSR1");
  await node.recorded(2, inGroupOf(2));
  process.kill(second.pid, "SIGUSR1");
  await node.recorded(1, inGroupOf(1));
  job.finish();
  expect(await node.exited).toBe(0);
});

test("a job whose survivor has no quorum fails with that error", async () => {
  const job = await elasticJob("--on-failure continue --shutdown-timeout 0.2", NEVER_GROW);
  const node = job.node("--nproc-per-node 2");
  const [victim] = await node.recorded(2);
  process.kill(victim.pid, "SIGSTOP");
  const report = expect.stringMatching(/the job failed: rank 1 [^]*ERR_DIST_NO_QUORUM/);
  expect(await node.result()).toMatchObject({ status: 1, report });
});

const EXITS_ON_SIGUSR2 = `
  process.on("SIGUSR2", () => process.exit());
  console.log(JSON.stringify({ rank, pid: process.pid }));
  ${IDLE}`;

test("a frozen worker of any program is killed if it stays frozen after the others", async () => {
  const flags = "--nproc-per-node 2 --on-failure continue --shutdown-timeout 0.2";
  const node = launch(flags, script(EXITS_ON_SIGUSR2));
  const [victim, survivor] = await node.recorded(2);
  process.kill(victim.pid, "SIGSTOP");
  process.kill(survivor.pid, "SIGUSR2");
  const report = expect.stringMatching(/lost: rank 0 .* stayed frozen after the others had ended/);
  expect(await node.result()).toMatchObject({ status: 0, report });
});

test("a frozen worker of a job that stops gets its signal at once", async () => {
  const node = launch("--nproc-per-node 2 --shutdown-timeout 1000", script(EXITS_ON_SIGUSR2));
  const [frozen, killed] = await node.recorded(2);
  process.kill(frozen.pid, "SIGSTOP");
  process.kill(killed.pid, "SIGKILL");
  expect(await node.exited).toBe(137);
});
