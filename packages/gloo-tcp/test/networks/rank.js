// A rank on a host of the test network. It obeys each command as it comes, and replies when it is done.
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { block, failureOf } from "../faults/common.js";

let group;
let pending;
let shouldStop = false;

/** Gives whether any rank wants to stop, and throws if the sum is wrong. */
async function step(count) {
  const x = new Int32Array(count + 1).fill(group.sequence + group.rank);
  const expected = group.size * (group.sequence + (group.size - 1) / 2);
  x[count] = Number(shouldStop);
  await group.allReduce(x);
  if (x.subarray(0, count).some((sum) => sum !== expected)) throw new Error("the sum is wrong");
  return x[count] > 0;
}

/** Gives the longest time that a step took. */
async function loop(count) {
  let longestMs = 0;
  for (let isOver = false; !isOver; await new Promise(setImmediate)) {
    const start = performance.now();
    isOver = await step(count);
    longestMs = Math.max(longestMs, performance.now() - start);
  }
  shouldStop = false;
  return { longestMs };
}

function begin(work) {
  pending = work;
  pending.catch(() => {});
}

const commands = {
  async init({ timeoutMs, ...options }) {
    group = await initProcessGroup({ backend: glooTcp(options), timeoutMs });
    // Connections are made when first needed, and this needs them all.
    await group.allToAllSingle(new Int8Array(group.size), new Int8Array(group.size));
  },
  step: () => step(8).then(() => "ok"),
  beginStep: () => begin(commands.step()),
  beginLoop: (count) => begin(loop(count)),
  /** The outcome of what was begun. */
  wait: () => pending,
  stopLoop: () => ((shouldStop = true), pending),
  compute: block,
  /** Gives the ranks that go on, once they have made a step. */
  async shrink(options) {
    const next = await group.shrink(options);
    await group.close();
    group = next;
    await step(8);
    return group.ranks;
  },
  close: () => group.close(),
};

process.on("message", async ({ command, argument }) => {
  let value;
  const failure = await failureOf(async () => (value = await commands[command](argument)));
  process.send(failure ?? value ?? "ok");
});
process.on("disconnect", () => process.exit());
