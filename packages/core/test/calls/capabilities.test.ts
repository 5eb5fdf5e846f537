// A backend is never given a method, dtype or op that it does not say it has.
import { initProcessGroup, tensor } from "@rankwise/core";
import { expect, test } from "vitest";
import { PretendTensor, solo } from "../solo-backend.js";

const f = () => new Float32Array(1);
const half = () => tensor(new Uint16Array(1), { dtype: "bfloat16" });

test.each([
  ["the method reduce", { methods: ["allReduce"] }, (group) => group.reduce(f(), 0)],
  ["the method sendObject", { methods: ["allReduce"] }, (group) => group.sendObject(1, 0)],
  ["the dtype bfloat16", { dtypes: ["float32"] }, (group) => group.broadcast(half(), 0)],
  ["the dtype bfloat16", { dtypes: ["float32"] }, (group) => group.send(half(), 0)],
  ["the op max", { ops: ["sum"] }, (group) => group.allReduce(f(), { op: "max" })],
  // With no capabilities, a backend is of version 0.1.0.
  ["the method scan", undefined, (group) => group.scan(f())],
  ["the method scanExclusive", undefined, (group) => group.scan(f(), { exclusive: true })],
  [
    "the method allReduceWithIndex",
    undefined,
    (group) => group.allReduceWithIndex(f(), new Int32Array(1), { op: "max" }),
  ],
  ["the method allGatherVarying", undefined, (group) => group.allGatherVarying(f())],
  ["the method allToAllVarying", undefined, (group) => group.allToAllVarying([f()])],
  ["the method allToAllObject", undefined, (group) => group.allToAllObject([1])],
  ["the method probe", undefined, (group) => group.probe(0)],
  ["the method messages", undefined, (group) => group.messages().next()],
  ["sendObject with a tag", undefined, (group) => group.sendObject(1, 0, { tag: 1 })],
  ["recvObject with a tag", undefined, (group) => group.recvObject(0, { tag: 1 })],
  ['recvObject from "any"', undefined, (group) => group.recvObject("any")],
  [
    "the dtype int32",
    { methods: ["allReduce", "allReduceWithIndex"], dtypes: ["float32"] },
    (group) => group.allReduceWithIndex(f(), new Int32Array(1), { op: "max" }),
  ],
  [
    "the op max",
    { methods: ["allReduce", "scan"], ops: ["sum"] },
    (group) => group.scan(f(), { op: "max" }),
  ],
])("%s is refused, in a sub-group too", async (what, capabilities, call) => {
  const backend = { ...solo(), capabilities };
  const world = await initProcessGroup({ backend });
  for (const group of [world, await world.newGroup([0])]) {
    await expect(call(group)).rejects.toMatchObject({
      code: "ERR_DIST_UNSUPPORTED",
      message: expect.stringContaining(`the backend solo does not have ${what}`),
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
