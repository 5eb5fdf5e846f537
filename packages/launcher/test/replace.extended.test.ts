// --on-failure replace, with real Rankwise jobs on one node and on several.
import { expect, test } from "vitest";
import { elasticJob, inGroupOf, isDone, pidsOf } from "./elastic-job.js";
import { isAlive } from "./harness.js";

const REPLACE = "--on-failure replace --shutdown-timeout 1000";
const QUICK = "--rdzv-conf last_call_timeout=0,keep_alive_interval=0.3";

const isNewcomer = (record) => record.isNewcomer;
const isWaiting = (record) => record.isWaiting;

test("killed, crashed and frozen workers are replaced, and no survivor restarts", async () => {
  const job = await elasticJob(`${REPLACE} --max-restarts 3`);
  const node = job.node("--nproc-per-node 4");
  const first = await node.recorded(4);
  const replacements = [];
  for (const [rank, signal] of ["SIGKILL", "SIGUSR1", "SIGSTOP"].entries()) {
    process.kill(first[rank].pid, signal);
    const [next] = await node.recorded(1, (record) => record.rank === rank && record.isNewcomer);
    expect(next.size).toBe(4);
    expect(isAlive(first[rank].pid)).toBe(false);
    replacements.push(next);
  }
  job.finish();
  const { status, records, report } = await node.result();
  expect(status).toBe(0);
  expect(pidsOf(records.filter(isDone))).toEqual(pidsOf([...replacements, first[3]]));
  expect(report).toContain("restart 3 of 3: replacing rank 2");
});

test("the job goes on with fewer workers when restarts run out", async () => {
  const job = await elasticJob(`${REPLACE} --max-restarts 1`);
  const node = job.node("--nproc-per-node 2");
  const first = await node.recorded(2);
  process.kill(first[0].pid, "SIGKILL");
  const [replacement] = await node.recorded(1, isNewcomer);
  process.kill(first[1].pid, "SIGKILL");
  await node.said("no restart is left to replace it");
  job.finish();
  const { status, records } = await node.result();
  expect(status).toBe(0);
  expect(pidsOf(records.filter(isDone))).toEqual([replacement.pid]);
});

test("a waiting replacement is replaced in turn, and does not hold up the job's end", async () => {
  const job = await elasticJob(`${REPLACE} --max-restarts 5`, { NEVER_GROW: "1" });
  const node = job.node("--nproc-per-node 2");
  process.kill((await node.recorded(2))[0].pid, "SIGKILL");
  process.kill((await node.recorded(1, isWaiting))[0].pid, "SIGKILL");
  const [, second] = await node.recorded(2, isWaiting);
  // Frozen, it cannot learn that the group has closed.
  process.kill(second.pid, "SIGSTOP");
  job.finish();
  const { status, report } = await node.result();
  expect(status).toBe(0);
  expect(report.match(/lost: /g)).toHaveLength(2);
  expect(isAlive(second.pid)).toBe(false);
});

test("a worker that is lost before there is a group restarts them all", async () => {
  const job = await elasticJob("--on-failure replace --max-restarts 1 --shutdown-timeout 0.1", {
    DIE_AT_START: "1",
  });
  const node = job.node("--nproc-per-node 2");
  const records = await node.recorded(2, inGroupOf(2));
  expect(records.filter(isNewcomer)).toEqual([]);
  job.finish();
  const report = expect.stringMatching(/restart 1 of 1: rank 1 .* exited with code 3/);
  expect(await node.result()).toMatchObject({ status: 0, report });
});

test("on several nodes, each replaces its own workers, from one count of restarts", async () => {
  const job = await elasticJob(`${REPLACE} --nnodes 3 --max-restarts 2`);
  const nodes = [0, 1, 2].map((rank) => job.node(`--node-rank ${rank}`));
  const first = (await Promise.all(nodes.map((node) => node.recorded(1)))).flat();
  for (const [rank, signal] of ["SIGKILL", "SIGSTOP"].entries()) {
    process.kill(first[rank].pid, signal);
    expect(await nodes[rank].recorded(1, isNewcomer)).toMatchObject([{ rank, size: 3 }]);
  }
  job.finish();
  expect(await Promise.all(nodes.map((node) => node.exited))).toEqual([0, 0, 0]);
  expect(nodes[2].stderr).toContain("restart 2 of 2: replacing rank 1");
  expect(pidsOf(nodes[2].records.filter(isDone))).toEqual([first[2].pid]);
});

test("a launcher that takes a lost node's place replaces its workers", async () => {
  const job = await elasticJob(`${REPLACE} --nnodes 2 --max-restarts 1 ${QUICK}`);
  const second = () => job.node("--node-rank 1 --nproc-per-node 2");
  const [host, guest] = [job.node(), second()];
  const [[survivor]] = await Promise.all([host.recorded(1), guest.recorded(2)]);
  guest.child.kill("SIGKILL");
  const successor = second();
  await successor.recorded(2, inGroupOf(3));
  job.finish();
  expect(await Promise.all([host.exited, successor.exited])).toEqual([0, 0]);
  expect(new Set(successor.records.filter(isDone).map(({ rank }) => rank))).toEqual(
    new Set([1, 2]),
  );
  expect(pidsOf(host.records.filter(isDone))).toEqual([survivor.pid]);
});

test("a node that arrives in an elastic job joins the running group", async () => {
  const job = await elasticJob(`${REPLACE} --nnodes 1:2 ${QUICK}`);
  const host = job.node();
  const [survivor] = await host.recorded(1, inGroupOf(1));
  const guest = job.node();
  expect(await guest.recorded(1, isNewcomer)).toMatchObject([{ rank: 1, size: 2 }]);
  job.finish();
  expect(await Promise.all([host.exited, guest.exited])).toEqual([0, 0]);
  expect(pidsOf(host.records.filter(isDone))).toEqual([survivor.pid]);
});
