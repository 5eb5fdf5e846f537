// A backend is never given a method, dtype or op that it does not say it has.
import { initProcessGroup, tensor } from "@rankwise/core";
import { expect, test } from "vitest";
import { PretendTensor, solo } from "../solo-backend.js";

const f = () => new Float32Array(1);
const half = () => tensor(new Uint16Array(1), { dtype: "bfloat16" });

test.each([
  ["method reduce", { methods: ["allReduce"] }, (group) => group.reduce(f(), 0)],
  ["method sendObject", { methods: ["allReduce"] }, (group) => group.sendObject(1, 0)],
  ["dtype bfloat16", { dtypes: ["float32"] }, (group) => group.broadcast(half(), 0)],
  ["dtype bfloat16", { dtypes: ["float32"] }, (group) => group.send(half(), 0)],
  ["op max", { ops: ["sum"] }, (group) => group.allReduce(f(), { op: "max" })],
])("the %s is refused, in a sub-group too", async (what, capabilities, call) => {
  const backend = { ...solo(), capabilities };
  const world = await initProcessGroup({ backend });
  for (const group of [world, await world.newGroup([0])]) {
    await expect(call(group)).rejects.toMatchObject({
      code: "ERR_DIST_UNSUPPORTED",
      message: expect.stringContaining(`the backend solo does not have the ${what}`),
    });
    await group.allReduce(f());
  }
  expect(backend.log.flatMap(({ method }) => method ?? [])).toEqual(["allReduce", "allReduce"]);
  await world.close();
});

test("a call that reduces nothing needs no op, and names from a newer core do no harm", async () => {
  const backend = { ...solo(), capabilities: { ops: ["median"] } };
  const world = await initProcessGroup({ backend });
  await world.broadcast(f(), 0);
  await world.barrier();
  expect(backend.log).toHaveLength(2);
  await world.close();
});

test("a stream reaches only a backend that orders calls on one", async () => {
  const stream = { device: "pretend" };
  const x = new PretendTensor(f(), "float32");
  const older = await initProcessGroup({ backend: solo({ devices: ["pretend", "cpu"] }) });
  await expect(older.allReduce(x, { stream })).rejects.toMatchObject({
    code: "ERR_DIST_UNSUPPORTED",
    message: expect.stringContaining("the backend solo takes no stream"),
  });
  await older.close();

  const backend = { ...solo({ devices: ["pretend", "cpu"] }), capabilities: { streams: true } };
  const world = await initProcessGroup({ backend });
  await world.allReduce(x, { stream });
  world.sendSync(x, 0, { stream });
  await world.allReduceCoalesced([], { stream });
  expect(backend.log.map((operation) => operation.stream)).toEqual([stream, stream, undefined]);
  for (const [call, message] of [
    [() => world.allReduce(f(), { stream }), "but the tensors are on cpu"],
    [() => world.barrier({ stream }), "but barrier has no tensors"],
    [() => world.allGatherObject(1, { stream }), "but allGatherObject has no tensors"],
    [() => world.allReduce(x, { stream: 0n }), "stream must be a device's stream"],
    [() => world.allReduce(x, { stream: x }), "stream must be a device's stream"],
    [() => world.shrink({ stream }), 'there is no option "stream"'],
  ]) {
    await expect(call()).rejects.toMatchObject({
      code: "ERR_DIST_INVALID_ARGUMENT",
      message: expect.stringContaining(message),
    });
  }
  await world.close();
});
