// The coordinator's decisions for orders of events that real processes cannot be made to produce.
import { expect, test, vi } from "vitest";
import { Coordinator } from "../lib/cluster/coordinator.js";
import { ONE_HOST } from "../lib/job/config.js";

// One clock for all the tests, since the deadlines of a process share a timer.
vi.useFakeTimers();

const pass = (ms) => vi.advanceTimersByTimeAsync(ms);

function job(minNodes, maxNodes, maxRestarts = 0, onFailure = "stop") {
  const config = {
    maxRestarts,
    onFailure,
    rendezvous: { ...ONE_HOST, minNodes, maxNodes },
  };
  const coordinator = new Coordinator(config, async (needsToken) => ({ port: 1, needsToken }));
  return function join(host) {
    const orders = [];
    const programs = [{ nprocs: 1, isNode: host !== "python" }];
    const member = { node: { host, programs }, send: (order) => orders.push(order) };
    const report = (message) => coordinator.receive(member, message);
    coordinator.join(member);
    return {
      /** The orders since the last look, in short. */
      orders: () =>
        orders.splice(0).flatMap(({ type, generation, failure }) => {
          if (type === "start") return `start ${generation.nodes.length} #${generation.restarts}`;
          return type === "notice" ? [] : [type, failure?.summary].filter(Boolean).join(" ");
        }),
      end: () => report({ type: "ended" }),
      leave: () => report({ type: "leave", reason: "left" }),
      joinGroup: (member) => report({ type: "joined", localRank: 0, member }),
      fail(summary, worker = {}) {
        const failure = { summary, worker: { time: 0, ...worker } };
        report({ type: "failure", localRank: 0, failure });
      },
    };
  };
}

test("nodes that arrive within the last call start together", async () => {
  const join = job(1, 3);
  const a = join("a");
  await pass(4_000);
  join("b");
  expect(a.orders()).toEqual([]);
  await pass(1_000);
  expect(a.orders()).toEqual(["start 2 #0"]);
});

test("the join timeout does not cut the last call short", async () => {
  const join = job(2, 3);
  const a = join("a");
  await pass(599_000);
  join("b");
  await pass(5_000);
  expect(a.orders()).toEqual(["start 2 #0"]);
});

test("a spare takes a lost node's place, at the price of a restart in a job of fixed size", async () => {
  const [a, b, spare] = ["a", "b", "spare"].map(job(2, 2, 1));
  await pass(0);
  expect(spare.orders()).toEqual([]);
  b.leave();
  await pass(250);
  a.end();
  await pass(0);
  expect(a.orders()).toEqual(["start 2 #0", "stop", "start 2 #1"]);
  expect(spare.orders()).toEqual(["start 2 #1"]);
});

test("workers that fail over a node which turns out to be lost cost an elastic job no restart", async () => {
  const [a, b] = ["a", "b"].map(job(1, 2));
  await pass(0);
  a.fail("connection reset");
  a.end();
  await pass(10_000);
  b.leave();
  await pass(0);
  expect(a.orders()).toEqual(["start 2 #0", "start 1 #0"]);
});

test("the earliest error wins, whatever the order of the reports", async () => {
  const [a, b, c] = ["a", "b", "c"].map(job(3, 3));
  await pass(0);
  a.fail("bystander", { time: 1, bystander: true });
  b.fail("later", { time: 3 });
  c.fail("earlier", { time: 2 });
  for (const node of [a, b, c]) node.end();
  expect(b.orders()).toEqual(["start 3 #0", "finish earlier"]);
});

test("a bystander's failure stops the job when no culprit shows up", async () => {
  const a = job(1, 1)("a");
  await pass(0);
  a.fail("bystander", { bystander: true });
  await pass(2_000);
  a.end();
  expect(a.orders()).toEqual(["start 1 #0", "stop", "finish bystander"]);
});

test("a newcomer neither hides a failure nor restarts a job that is finishing", async () => {
  for (const [event, outcome] of [
    ["fail", "finish boom"],
    ["end", "finish"],
  ]) {
    const join = job(2, 3);
    const [a, b] = [join("a"), join("b")];
    await pass(5_000);
    a[event]("boom");
    const late = join("late");
    a.end();
    b.end();
    expect(late.orders()).toEqual([outcome]);
  }
});

test("errors of workers that are stopped for a newcomer are no failure", async () => {
  const join = job(1, 2);
  const a = join("a");
  await pass(5_000);
  join("b");
  a.fail("peer lost");
  a.end();
  await pass(0);
  expect(a.orders()).toEqual(["start 1 #0", "stop", "start 2 #0"]);
});

/** Three nodes whose workers are all lost. The replacement on the first has joined, but not said so. */
async function jobWithUnreportedNewcomer() {
  const join = job(3, 3, 10, "replace");
  const nodes = ["a", "b", "c"].map(join);
  await pass(0);
  for (const [rank, node] of nodes.entries()) node.joinGroup(`${rank}`);
  for (const node of nodes) {
    node.fail("killed", { killed: true });
    node.end();
  }
  expect(nodes.map((node) => node.orders().includes("add"))).toEqual([true, true, false]);
  return { join, nodes };
}

test("workers lost before a newcomer is known to have joined are replaced once it is", async () => {
  const [a, b, c] = (await jobWithUnreportedNewcomer()).nodes;
  b.fail("killed, as no group seemed to be left for it", { killed: true });
  b.end();
  c.orders();
  a.joinGroup("3");
  expect([b.orders(), c.orders()]).toEqual([["add"], ["add"]]);
});

test("a node that arrives before a newcomer is known to have joined is added once it is", async () => {
  const { join, nodes } = await jobWithUnreportedNewcomer();
  const [a, , c] = nodes;
  c.leave();
  const successor = join("successor");
  expect(successor.orders()).toEqual([]);
  a.joinGroup("3");
  expect([c.orders(), successor.orders()]).toEqual([[], ["add"]]);
});

test.each([
  ["a", [[], ["add"]]],
  ["python", [["add"], ["add"]]],
])(
  "a node that is not all Node is added only to workers with an open store (%s)",
  async (first, orders) => {
    const join = job(1, 3, 0, "replace");
    const running = join(first);
    await pass(5_000);
    running.joinGroup("0");
    expect([join("python"), join("b")].map((node) => node.orders())).toEqual(orders);
  },
);
