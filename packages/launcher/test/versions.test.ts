// Launchers of different protocol versions. The test plays the older one, by its messages.
import { TcpStore } from "@rankwise/store";
import { freePort } from "rankwise-test-utils/ports";
import { expect, onTestFinished, test } from "vitest";
import { fixture, launch } from "./harness.js";

const node = (port, rank) =>
  launch(`--nnodes 2 --master-port ${port} --node-rank ${rank}`, fixture("describe.js"));

function queuesOf(store, version) {
  onTestFinished(() => store.close());
  const key = (queue) => `rankwise-launcher/${version}/${queue}`;
  return {
    push: (queue, message) => store.queuePush(key(queue), JSON.stringify(message)),
    pop: async (queue) => JSON.parse(await store.queuePop(key(queue))),
  };
}

test.each([1, 2])(
  "a launcher of version %i is told why it is turned away, and the job goes on",
  async (version) => {
    const port = await freePort();
    const coordinator = node(port, 0);
    const { push, pop } = queuesOf(await TcpStore.connect({ port }), version);
    await push("coordinator", { from: "old", type: "join", node: { host: "elder" } });
    const summary = expect.stringMatching(
      `launcher on elder is older .* versions are ${version} and`,
    );
    expect(await pop("old")).toEqual({ type: "finish", failure: { summary, exitCode: 1 } });

    expect(await node(port, 1).exited).toBe(0);
    const { status, report } = await coordinator.result();
    expect(status).toBe(0);
    expect(report.match(/turned a node away/g)).toHaveLength(1);
  },
);

test.each([1, 2])("a launcher says that its coordinator has version %i", async (version) => {
  const store = await TcpStore.listen({ port: 0 });
  const { push, pop } = queuesOf(store, version);
  const newer = node(store.port, 1);
  const join = await pop("coordinator");
  expect(join.node.agreed).toEqual({});
  await push(join.from, { type: "finish", failure: { summary: "--rdzv-id differs", exitCode: 1 } });
  expect(await pop("coordinator")).toEqual({ from: join.from, type: "goodbye" });
  expect(await newer.result()).toMatchObject({
    status: 1,
    report: expect.stringMatching(`coordinator .* is older .* versions are ${version} and`),
  });
});
