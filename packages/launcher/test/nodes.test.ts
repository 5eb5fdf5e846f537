// Jobs of several launchers, all on loopback: static and elastic, and losing one another.
import { freePort } from "rankwise-test-utils/ports";
import { expect, test } from "vitest";
import { fixture, launch } from "./harness.js";

const STAY = { STAY_UNTIL_SIGUSR2: "1" };
const QUICK = "--rdzv-conf last_call_timeout=0,keep_alive_interval=0.3";

/** Gives a function that starts one more launcher of the same job. */
async function cluster(shared, sharedEnv = {}) {
  const port = await freePort();
  const node = (flags = "", env = {}) =>
    launch(`--master-port ${port} ${shared} ${flags}`, fixture("describe.js"), {
      env: { ...sharedEnv, ...env },
    });
  return Object.assign(node, { port });
}

const inWorldOf = (size) => (record) => record.WORLD_SIZE === `${size}`;

async function finish(...nodes) {
  for (const node of nodes) node.child.kill("SIGUSR2");
  return Promise.all(nodes.map((node) => node.exited));
}

test("static nodes start in any order, and may differ in size and role", async () => {
  const node = await cluster("--nnodes 3", { RANKWISE_TOKEN: "secret" });
  const nodes = [node("--node-rank 2"), node("--node-rank 1 --nproc-per-node 2 --role b"), node()];
  const results = await Promise.all(nodes.map((each) => each.result()));
  expect(results.map(({ status }) => status)).toEqual([0, 0, 0]);
  const records = results.reverse().flatMap((result) => result.records);
  const column = (name) => records.map((record) => record[name]).join("");
  expect(column("RANK")).toBe("0123");
  expect(column("GROUP_RANK")).toBe("0112");
  expect(column("LOCAL_RANK")).toBe("0010");
  expect(column("ROLE_RANK")).toBe("0011");
  expect(column("WORLD_SIZE")).toBe("4444");
  expect(column("RANKWISE_STORE_AUTH")).toBe("1111");
  expect(column("MASTER_PORT")).toBe(`${node.port}`.repeat(4));
});

test("a failure on one node is reported on all", async () => {
  const node = await cluster("--nnodes 2", { FAIL_FIRST_ATTEMPT: "1" });
  for (const each of [node(), node("--node-rank 1")]) {
    const { status, report } = await each.result();
    expect(status).toBe(1);
    expect(report).toMatch(/the job failed: rank 1 .*\n.*the first attempt fails/);
  }
});

test("a failure on one node restarts all, with one restart count", async () => {
  const node = await cluster("--nnodes 2 --rdzv-backend c10d --max-restarts 1", {
    FAIL_FIRST_ATTEMPT: "1",
  });
  for (const each of [node(), node()]) {
    const { status, records } = await each.result();
    expect(status).toBe(0);
    expect(records.at(-1)).toMatchObject({ TORCHELASTIC_RESTART_COUNT: "1", WORLD_SIZE: "2" });
    expect(records.at(-1).arrival).toBeLessThanOrEqual(2);
  }
});

test("launchers that do not belong are turned away, and the job goes on", async () => {
  const node = await cluster("--nnodes 2", { ...STAY, RANKWISE_TOKEN: "secret" });
  const members = [node(), node("--node-rank 1")];
  await members[1].recorded(1);
  const strangers = [
    [node("--node-rank 1"), "--node-rank 1 is taken by"],
    [node("--node-rank 0"), "because its --node-rank is 0"],
    [node("--node-rank 1 --nnodes 3"), "--nnodes is 3:3 here, but 2:2 on"],
    [node("--node-rank 1 --rdzv-id other"), "--rdzv-id is other here, but none on"],
    [node("--node-rank 1", { RANKWISE_TOKEN: "wrong" }), "token"],
  ] as const;
  for (const [stranger, message] of strangers) {
    const report = expect.stringContaining(message);
    expect(await stranger.result()).toMatchObject({ status: 1, records: [], report });
  }
  expect(await finish(...members)).toEqual([0, 0]);
});

test.each([
  ["--node-rank 0", /only 1 of 2 nodes \(.* as node 0\)/],
  ["--node-rank 1", /cannot join the job within 0.2 s: .*127\.0\.0\.1/],
])("%s gives up when it stays alone", async (flags, message) => {
  const node = await cluster("--nnodes 2 --rdzv-conf join_timeout=0.2");
  expect(await node(flags).result()).toMatchObject({
    status: 1,
    report: expect.stringMatching(message),
  });
});

test("an elastic job grows, loses a killed node, regains it and lets it leave", async () => {
  const node = await cluster(`--nnodes 1:2 ${QUICK}`, STAY);
  const first = node();
  await first.recorded(1, inWorldOf(1));

  const second = node();
  await Promise.all([first.recorded(1, inWorldOf(2)), second.recorded(1)]);
  second.child.kill("SIGKILL");
  await first.recorded(2, inWorldOf(1));
  expect(first.stderr).toContain("was silent for 3 s");

  const third = node();
  await Promise.all([first.recorded(2, inWorldOf(2)), third.recorded(1)]);
  third.child.kill("SIGTERM");
  await first.recorded(3, inWorldOf(1));
  expect(first.stderr).toContain("got SIGTERM");
  expect(await finish(first)).toEqual([0]);
});

test("when the coordinator is killed, a job that cannot restart ends", async () => {
  const node = await cluster("--nnodes 2", STAY);
  const [host, guest] = [node(), node("--node-rank 1")];
  await guest.recorded(1);
  host.child.kill("SIGKILL");
  const report = expect.stringMatching(/the job failed: the coordinator at .* is gone/);
  expect(await guest.result()).toMatchObject({ status: 1, report });
});

test("when the coordinator is killed, a job that can restart waits for it", async () => {
  const node = await cluster("--nnodes 2 --max-restarts 1", STAY);
  const [host, guest] = [node(), node("--node-rank 1")];
  await guest.recorded(1);
  host.child.kill("SIGKILL");
  await guest.said("trying to join again");
  const successor = node();
  await guest.recorded(2);
  expect(await finish(successor, guest)).toEqual([0, 0]);
});

test("under --on-failure continue, workers outlive even the coordinator", async () => {
  const node = await cluster("--nnodes 2 --on-failure continue", STAY);
  const [host, guest] = [node(), node("--node-rank 1")];
  await guest.recorded(1);
  host.child.kill("SIGKILL");
  await guest.said("the workers here go on");
  expect(await finish(guest)).toEqual([0]);
});

test.each(
  [
    ["--master_addr=localhost --master_port=", "--master-addr"],
    ["--rdzv-endpoint=127.0.1.1:", "--rdzv-endpoint"],
  ].slice(0, process.platform === "linux" ? 2 : 1),
)("node 0 says at once that no other host can reach %s", async (flags, fix) => {
  const port = await freePort();
  const node = launch(`--nnodes 2 ${flags}${port}`, "true");
  await node.said(`, port ${port}, which no other host can reach`);
  expect(node.stderr).toContain(`: ${fix} `);
});
