// Signals to the launcher, and what is left of a job once it has gone.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { eventually, IDLE, isAlive, launch, Program, runCommand, script } from "./harness.js";

const slowSaver = (signal) =>
  script(`
    process.on("${signal}", () => setTimeout(() => { console.log("saved"); process.exit(); }, 300));
    console.log("{}");
    ${IDLE}`);

const stubborn = () =>
  script(`
    for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => console.error(signal));
    console.log(JSON.stringify({ pid: process.pid }));
    ${IDLE}`);

test.each([
  ["SIGTERM", 143],
  ["SIGINT", 130],
  ["SIGUSR1", 0],
])("%s reaches slow handlers, which finish, and nothing restarts", async (signal, status) => {
  const job = launch("--nproc-per-node 2 --max-restarts 3", slowSaver(signal));
  await job.recorded(2);
  job.child.kill(signal);
  expect(await job.exited).toBe(status);
  expect(job.stdout.match(/saved/g)).toHaveLength(2);
  expect(job.records).toHaveLength(2);
});

test("a handler behind a shell script gets its grace too", async () => {
  const shell = `"${process.execPath}" ${slowSaver("SIGTERM")}; true`;
  const job = new Program(runCommand("", "sh", "-c", shell));
  await job.recorded(1);
  job.child.kill("SIGTERM");
  expect((await job.result()).stdout).toContain("saved");
});

test("a worker that outstays --shutdown-timeout is killed", async () => {
  const job = launch("--shutdown-timeout 0.2", stubborn());
  const [{ pid }] = await job.recorded(1);
  job.child.kill("SIGTERM");
  expect(await job.exited).toBe(143);
  expect(isAlive(pid)).toBe(false);
});

test("a second Ctrl-C does not wait for the grace period", async () => {
  const job = launch("--shutdown-timeout 600", stubborn());
  await job.recorded(1);
  job.child.kill("SIGINT");
  await job.said("SIGINT");
  await sleep(1100);
  job.child.kill("SIGINT");
  expect(await job.exited).toBe(130);
});

test("with --ignore-hangup a job outlives SIGHUP, and Ctrl-Z suspends its workers too", async () => {
  const job = launch("--ignore-hangup --shutdown-timeout 0", stubborn());
  const [{ pid }] = await job.recorded(1);
  const isStopped = (id) =>
    execFileSync("ps", ["-o", "state=", "-p", `${id}`], { encoding: "utf8" }).startsWith("T");
  job.child.kill("SIGHUP");
  job.child.kill("SIGTSTP");
  await eventually(() => expect([pid, job.child.pid].map(isStopped)).toEqual([true, true]));
  job.child.kill("SIGCONT");
  await eventually(() => expect(isStopped(pid)).toBe(false));
  job.child.kill("SIGTERM");
  expect(await job.exited).toBe(143);
});

const parent = (rest, detached) =>
  script(`
    import { spawn } from "node:child_process";
    const children = ${JSON.stringify(detached)}.map((detached) =>
      spawn("sleep", ["300"], { detached, stdio: "inherit" }));
    const pids = [process.pid, ...children.map(({ pid }) => pid)];
    console.log(JSON.stringify({ pids, scratch: env.RANKWISE_SCRATCH_DIR }));
    ${rest}`);

test("no worker, grandchild or file outlives a launcher that is killed", async () => {
  const job = launch(
    "--nproc-per-node 2",
    parent(`process.on("SIGTERM", () => {});`, [false, true]),
  );
  const records = await job.recorded(2);
  const pids = records.flatMap((record) => record.pids);
  expect(pids.filter(isAlive)).toHaveLength(6);
  job.child.kill("SIGKILL");
  await eventually(() => expect(pids.filter(isAlive)).toEqual([]));
  await eventually(() => expect(existsSync(records[0].scratch)).toBe(false));
});

test("what a finished worker leaves running is ended, and a daemon does not hold the job up", async () => {
  const job = launch("--shutdown-timeout 0.2", parent("process.exit();", [false, true]));
  const [{ pids }] = await job.recorded(1);
  const [, child, daemon] = pids;
  onTestFinished(() => void process.kill(daemon));
  expect(await job.exited).toBe(0);
  await eventually(() => expect(isAlive(child)).toBe(false));
});
