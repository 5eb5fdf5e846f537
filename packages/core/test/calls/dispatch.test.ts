// Which backend gets each call, and what it is given.
import { initProcessGroup, premulSum, tensor } from "@rankwise/core";
import { expect, test } from "vitest";
import { PretendTensor, solo } from "../solo-backend.js";

const openGroup = (backend) =>
  initProcessGroup({ backend, rank: 0, worldSize: 1, timeoutMs: 5000 });
const gpu = (devices = ["pretend"]) => solo({ name: "gpu", devices });
const onDevice = (device) => new PretendTensor(new Float32Array(4), "float32", device);
const history = ({ log }) =>
  log.map(({ method, sequence, skipped }) => (method ? `${sequence} ${method}` : `${skipped} -`));

test("tensors go by device, barriers and objects to the CPU, and all count alike", async () => {
  const backends = [gpu(["pretend", "cpu"]), solo()];
  const group = await openGroup(backends);
  expect(group.backends).toEqual(["gpu", "solo"]);
  await group.allReduce(onDevice());
  group.broadcastSync(new Float32Array(1), 0);
  await group.send(tensor(onDevice(), { shape: [2], strides: [2] }), 0);
  await group.barrier();
  await group.allGatherObject(1);
  expect(backends.map(history)).toEqual([
    ["1 allReduce", "2 -", "0 send", "3 -", "4 -"],
    ["1 -", "2 broadcast", "3 barrier", "4 allGatherObject"],
  ]);
  await group.close();
});

test("a sub-group has its parent's backends, and counts from 1", async () => {
  const backends = [solo(), gpu()];
  const group = await openGroup(backends);
  await group.barrier();
  await (await group.newGroup([0])).allReduce(onDevice());
  expect(history(backends[1])).toEqual(["1 -", "1 allReduce"]);
  await group.close();
});

test("with no CPU backend, barriers and objects still work, and host tensors are refused", async () => {
  const backend = gpu();
  const group = await openGroup(backend);
  await expect(group.allReduce(new Float32Array(1))).rejects.toMatchObject({
    code: "ERR_DIST_UNSUPPORTED",
    message: expect.stringContaining("serves cpu tensors (gpu serves pretend)"),
  });
  await group.barrier();
  expect(await group.broadcastObject("x", 0)).toBe("x");
  expect(history(backend)).toEqual(["1 -", "2 barrier", "3 broadcastObject"]);
  await group.close();
});

test("a backend gets a complete descriptor, with views in their fewest dimensions", async () => {
  const backend = solo();
  const group = await openGroup(backend);
  const output = tensor(new Float64Array(7), { shape: [2, 1, 3], offset: 1 });
  const input = tensor(new Float64Array(12), { shape: [2, 3], strides: [6, 2] });
  await group.reduceScatterSingle(output, input, { op: premulSum(3), label: "step" });
  await group.barrier({ timeoutMs: 1 });
  expect(backend.log).toMatchObject([
    {
      dtype: "float64",
      op: "premulSum",
      factor: 3,
      label: "step",
      timeoutMs: 5000,
      outputs: [{ count: 6, offset: 1, layout: undefined }],
      inputs: [{ count: 6, offset: 0, layout: { shape: [6], strides: [2] } }],
    },
    { label: "", timeoutMs: 1, inputs: [], outputs: [] },
  ]);
  await group.close();
});

test("what a backend throws fails the group as ERR_DIST_BACKEND", async () => {
  const intercept = () => {
    throw new Error("driver fell over");
  };
  const group = await openGroup(solo({ intercept }));
  const failure = {
    code: "ERR_DIST_BACKEND",
    ranks: [0],
    message: expect.stringContaining("driver fell over"),
  };
  await expect(group.barrier()).rejects.toMatchObject(failure);
  await expect(group.allGatherObject(0)).rejects.toMatchObject(failure);
  await group.close();
});

test.each([0, -0, 7, 4096, 0.5, NaN, undefined])(
  "a result of %s is the same by await and waitSync",
  async (value) => {
    const group = await openGroup(solo());
    for (let again = 0; again < 2; again++) {
      const call = group.broadcastObject(value, 0);
      expect([group.waitSync(call), await call]).toEqual([value, value]);
    }
    await group.close();
  },
);

test("timers run during a loop of awaited calls that all succeed at once", async () => {
  const group = await openGroup(solo());
  let fired = false;
  setTimeout(() => (fired = true), 1);
  const giveUp = performance.now() + 5000;
  while (!fired && performance.now() < giveUp) await group.barrier();
  expect(fired).toBe(true);
  await group.close();
});

test.each([
  [[], "the backend list is empty"],
  [solo, "call it"],
  [[solo(), solo()], "two backends in the list serve cpu"],
  [{ ...solo(), interfaceVersion: 99 }, "Upgrade @rankwise/core"],
])("backend list %# is refused", async (backend, message) => {
  await expect(openGroup(backend)).rejects.toThrow(message);
});
