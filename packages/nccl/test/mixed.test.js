// A group with both glooTcp() and nccl(), the latter on the doubles.
import { expect, test } from "vitest";
import { run, scenarios } from "./run.js";

const resultsOf = scenarios("mixed", { size: 2, args: { withGloo: true } });

test("each call goes by its tensors' device", async () => {
  const expected = { backends: ["gloo-tcp", "nccl"], launches: [0, 1, 0, 1], values: [3, 4] };
  expect(await resultsOf("dispatch")).toEqual([expected, expected]);
});

test("tensors of two devices in one call are refused, and the group goes on", async () => {
  for (const [refusal, next] of await resultsOf("mixedInOneCall")) {
    expect(refusal.code).toBe("ERR_DIST_INVALID_ARGUMENT");
    expect(refusal.message).toMatch(/one device, but these are on cpu and cuda/);
    expect(next).toBe("ok");
  }
});

test("ranks that make one call on different devices get a mismatch", async () => {
  for (const { code, message } of await resultsOf("devicesDiffer")) {
    expect(code).toBe("ERR_DIST_MISMATCH");
    expect(message).toMatch(/4 float32 on device, op sum[^]*4 float32, op sum/);
  }
});

test("a failure on the CPU ends a call that waits on the GPU", async () => {
  for (const { code } of await resultsOf("failureCrossesBackends")) {
    expect(code).toBe("ERR_DIST_MISMATCH");
  }
});

test("a call on the CPU ends only after an earlier one on the GPU, awaited or not", async () => {
  expect(await resultsOf("orderAcrossDevices")).toEqual(Array(2).fill([true, [2]]));
});

test("a send on the GPU and one on the CPU each meet their own receive", async () => {
  expect((await resultsOf("sendsOnBothDevices"))[1]).toEqual([[1], [2]]);
});

test.for([
  { order: ["glooTcp", "nccl"], backends: ["gloo-tcp", "nccl"], listeners: ["gloo-tcp"] },
  { order: ["nccl", "glooTcp"], backends: ["nccl", "gloo-tcp"], listeners: ["gloo-tcp"] },
  { order: ["nccl"], backends: ["nccl"], listeners: ["nccl"] },
])("$order has one control plane, and starts no worker", async ({ order, ...expected }) => {
  const results = await run("lifecycle", { size: 2, name: "startBesideGloo", args: order });
  expect(results).toEqual(Array(2).fill({ ...expected, workers: 0 }));
});
