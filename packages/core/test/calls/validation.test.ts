// What each call refuses, in what words, and that no refusal reaches the backend.
import { DistError, premulSum, tensor } from "@rankwise/core";
import { expect, test } from "vitest";
import { PretendTensor, openGroup, solo } from "../solo-backend.js";

const f = (length) => new Float32Array(length);
const i = (length) => new Int32Array(length);
const MIN = { op: "min" };
const shared = f(8);
const resizable = () => new Float32Array(new ArrayBuffer(4, { maxByteLength: 8 }));

function transferred(wrap) {
  const array = f(2);
  const wrapped = wrap(array);
  structuredClone(array.buffer, { transfer: [array.buffer] });
  return wrapped;
}

const REFUSALS = [
  [
    "allReduce",
    [[1]],
    "the tensor must be a TypedArray, a tensor() or a device tensor, but is [ 1 ]",
  ],
  ["allReduce", [transferred((array) => array)], "has been transferred"],
  ["allReduce", [transferred(tensor)], "has since shrunk or been transferred"],
  ["allReduce", [tensor(f(1), { shape: [2], strides: [0] })], "another output or itself"],
  ["allReduce", [f(1), "max"], "the options must be an object, but are 'max'"],
  ["allReduce", [f(1), { opp: "max" }], 'there is no option "opp"'],
  ["allReduce", [f(1), { op: "mean" }], `op is 'mean', which is not one of "sum", "avg"`],
  ["allReduce", [f(1), { op: null }], "op is null"],
  ["allReduce", [f(1), { op: "band" }], 'op "band" needs integers or bool, not float32'],
  ["allReduce", [new Int8Array(1), { op: premulSum(2) }], "premulSum needs floats, not int8"],
  [
    "allReduce",
    [tensor(Buffer.alloc(1), { dtype: "bool" }), { op: "avg" }],
    "not defined for bool",
  ],
  ["barrier", [{ timeoutMs: 0 }], "timeoutMs must be a number above 0, but is 0"],
  ["barrier", [{ timeoutMs: NaN }], "but is NaN"],
  ["barrier", [{ label: 1 }], "label must be a string of at most 256 characters"],
  ["barrier", [{ label: "x".repeat(257) }], "at most 256 characters"],
  ["allReduceCoalesced", [f(1)], "the tensors must be an array"],
  ["allReduceCoalesced", [[f(1), null]], "tensors[1] must be a TypedArray"],
  ["allReduceCoalesced", [[f(1), new Int32Array(1)]], "these are float32 and int32"],
  ["allReduceCoalesced", [[shared, shared.subarray(7)]], "overlaps"],
  ["reduce", [f(1), { op: "sum" }], "root must be a rank of this group, from 0 to 0, but is {"],
  ["broadcast", [f(1)], "root must be a rank of this group, from 0 to 0, but is undefined"],
  ["broadcast", [f(1), "0"], "but is '0'"],
  [
    "allGather",
    [[f(1), f(1)], f(1)],
    "outputs must be an array with one entry per rank (1), but has 2",
  ],
  ["allGather", [[f(2)], f(1)], "input has 1 elements, but outputs[0] has 2"],
  ["allGather", [[shared.subarray(1)], shared.subarray(0, 7)], "overlaps"],
  ["allGatherSingle", [f(3), f(2)], "output has 3 elements, but 1 ranks of 2 need 2"],
  ["allGatherSingle", [new PretendTensor(f(1), "float32"), f(1)], "these are on cpu and pretend"],
  ["gather", [null, f(1), 0], "outputs must be an array with one entry per rank (1), but is null"],
  ["scatter", [f(1), [f(2)], 0], "output has 1 elements, but inputs[0] has 2"],
  ["reduceScatter", [f(1), f(1)], "inputs must be an array"],
  ["reduceScatterSingle", [f(1), f(2)], "input has 2 elements, but 1 ranks of 1 need 1"],
  [
    "reduceScatterSingle",
    [shared, tensor(shared, { shape: [8], strides: [-1], offset: 7 })],
    "overlaps",
  ],
  ["allToAll", [[f(1)], [f(2)]], "inputs[0] has 2 elements, but outputs[0] has 1"],
  ["allToAllSingle", [f(1), f(2)], "this rank sends itself 2 elements, but expects 1"],
  [
    "allToAllSingle",
    [f(2), f(2), { inputSplits: [1] }],
    "inputSplits add up to 1, but input has 2",
  ],
  ["allToAllSingle", [f(2), f(2), { outputSplits: [-2] }], "outputSplits must be non-negative"],
  ["send", [f(1), "any"], "to must be a rank of this group"],
  ["send", [f(1), 0, { tag: 2 ** 31 }], "tag must be an integer from 0 to 2147483647"],
  ["recv", [f(1), -1], "from must be a rank of this group"],
  ["batchSendRecv", [{ send: f(1), to: 0 }], "the batch must be an array"],
  [
    "batchSendRecv",
    [[{ send: f(1), recv: f(1) }]],
    "batch[0] must be { send, to } or { recv, from }",
  ],
  ["batchSendRecv", [[{ send: f(1), from: 0 }]], "to must be a rank"],
  ["batchSendRecv", [[{ send: f(1), to: 0, tags: 1 }]], 'batch[0] has no field "tags"'],
  [
    "batchSendRecv",
    [
      [
        { send: shared, to: 0 },
        { recv: shared, from: 0 },
      ],
    ],
    "overlaps",
  ],
  ["broadcastObject", [Symbol("s"), 0], "the value cannot be sent"],
  ["scatterObject", [[1, 2], 0], "values must be an array with one entry per rank (1), but has 2"],
  ["allToAllObject", [[]], "values must be an array with one entry per rank (1), but has 0"],
  ["sendObject", [1, 0, { tag: "any" }], "tag must be an integer from 0"],
  ["recvObject", ["all"], "from must be a rank of this group"],
  ["recvObject", [0, { tag: -1 }], "tag must be an integer from 0"],
  ["scan", [f(1), { exclusive: 1 }], "exclusive must be true or false, but is 1"],
  ["scan", [f(1), { exclusive: true, op: "avg" }], '"avg" has none'],
  ["scan", [f(1), { op: "bor" }], 'op "bor" needs integers or bool'],
  ["allReduce", [f(1), { exclusive: true }], 'there is no option "exclusive"'],
  ["allReduceWithIndex", [f(1), i(1)], 'op must be "min" or "max", but is undefined'],
  ["allReduceWithIndex", [f(1), i(1), { op: "sum" }], `op must be "min" or "max", but is 'sum'`],
  ["allReduceWithIndex", [f(1), f(1), MIN], "indices must be integers, but are float32"],
  ["allReduceWithIndex", [f(1), i(2), MIN], "values has 1 elements, but indices has 2"],
  ["allReduceWithIndex", [shared, new Int32Array(shared.buffer), MIN], "overlaps"],
  ["allReduceWithIndex", [f(1), new PretendTensor(i(1), "int32"), MIN], "on cpu and pretend"],
  ["allGatherVarying", [[1]], "input must be a TypedArray"],
  ["allToAllVarying", [f(1)], "inputs must be an array with one entry per rank (1)"],
  ["allToAllVarying", [[null]], "inputs[0] must be a TypedArray"],
  ["allToAllSingle", [f(1), f(1), { inputSplits: Float32Array.of(1) }], "inputSplits must be"],
  ["allToAllSingle", [f(1), f(1), { inputSplits: i(2) }], "one entry per rank (1), but has 2"],
  ["allToAllSingle", [f(1), f(1), { inputSplits: BigInt64Array.of(-1n) }], "non-negative"],
  ["allToAllSingle", [f(1), f(1), { inputSplits: BigUint64Array.of(2n ** 60n) }], "non-negative"],
  ["probe", [], "from must be a rank of this group"],
  ["probe", [0, { tag: "all" }], "tag must be an integer from 0"],
  ["probe", [0, { timeoutMs: -1 }], "timeoutMs must be a number of at least 0, but is -1"],
];

const refusal = (method, message) =>
  expect.objectContaining({
    constructor: DistError,
    code: "ERR_DIST_INVALID_ARGUMENT",
    message: expect.toSatisfy((text) => text.startsWith(method) && text.includes(message)),
  });

test.each(REFUSALS)("refusal %#, of %s", async (method: string, args: unknown[], message) => {
  const backend = solo();
  const group = await openGroup(backend);
  await expect(group[method](...args)).rejects.toEqual(refusal(method, message));
  expect(() => group[`${method}Sync`](...args)).toThrow(refusal(method, message));
  await group.barrier();
  expect(backend.log.filter(({ kind }) => kind)).toMatchObject([{ method: "barrier" }]);
  await group.close();
});

test("only async calls take a signal, and only Sync calls a resizable buffer", async () => {
  const group = await openGroup();
  const { signal } = new AbortController();
  await group.barrier({ signal });
  expect(() => group.barrierSync({ signal })).toThrow("a Sync call takes no signal");
  await expect(group.barrier({ signal: true })).rejects.toThrow("must be an AbortSignal");
  group.allReduceSync(resizable());
  await expect(group.allReduce(resizable())).rejects.toThrow("resizable ArrayBuffer");
  await group.close();
});

test("an input may repeat elements, and overlap another input", async () => {
  const group = await openGroup();
  const output = f(3);
  await group.allGatherSingle(output, tensor(Float32Array.of(7), { shape: [3], strides: [0] }));
  expect([...output]).toEqual([7, 7, 7]);
  await group.batchSendRecv([0, 1].map((tag) => ({ send: shared, to: 0, tag })));
  await group.close();
});

test.each([
  ["newGroup", [], "ranks must be a non-empty array"],
  ["newGroup", [1], "ranks[0] must be a rank of this group"],
  ["newGroup", [0, 0], "lists a rank twice"],
  ["split", { color: -1 }, "color must be a non-negative integer, or null"],
  ["split", { color: 0, key: NaN }, "key must be a number"],
  ["mesh", [1], "a mesh is named sizes"],
  ["mesh", { dp: 2 }, "has 2 places, but the group has 1 ranks"],
  ["split", { color: 0, timeoutMs: 0 }, "timeoutMs must be a number above 0"],
  ["splitByHost", null, "the options must be an object"],
])("%s(%j) is refused", async (method, argument, message) => {
  const group = await openGroup();
  await expect(group[method](argument)).rejects.toEqual(refusal(method, message));
  await group.barrier();
  await group.close();
});

test.each([
  ["messages", null, "the options must be an object, but are null"],
  ["messages", { timeoutMs: 1 }, 'messages() has no option "timeoutMs"'],
  ["messages", { tag: -1 }, "tag must be an integer from 0"],
  ["messages", { signal: true }, "signal must be an AbortSignal"],
  ["messagesSync", { signal: AbortSignal.abort() }, "a Sync call takes no signal"],
])("%s(%j) throws at once", async (method, options, message) => {
  const group = await openGroup();
  expect(() => group[method](options)).toThrow(refusal("", message));
  await group.close();
});

test("an error's stack starts in the caller, and its message names the call", async () => {
  const group = await openGroup();
  const myStep = () => group.reduce(f(1), 5);
  const { message, stack } = await myStep().catch((error) => error);
  expect(message).toMatch(/^reduce #1 on rank 0 \(host .+\): root must be/);
  expect(stack.split("\n").slice(1, 3).join()).toContain("myStep");
  await group.close();
});

test("waitSync takes only a call's own Promise, and premulSum only a number", async () => {
  const group = await openGroup();
  expect(() => group.waitSync(group.barrier().then(String))).toThrow("takes the very Promise");
  expect(() => premulSum(1n)).toThrow("factor must be a number, but is 1n");
  await group.close();
});
