// Calls that must compile, and under each `@ts-expect-error` one that must not. It is never run.
import { premulSum, tensor } from "@rankwise/core";
import type {
  DeviceTensor,
  DType,
  ProcessGroup,
  ReduceOp,
  Tensor,
  TensorLike,
} from "@rankwise/core";

declare const group: ProcessGroup;
declare const floats: Float32Array;
declare const doubles: Float64Array;
declare const integers: Int32Array;
declare const onDevice: DeviceTensor<"float32">;
declare const unknownType: TensorLike;
const halves = tensor(new Uint16Array(1), { dtype: "bfloat16" });
const flags = tensor(new Uint8Array(1), { dtype: "bool" });

export async function elementTypes(): Promise<void> {
  await group.allGather([floats, tensor(floats, { shape: [1] })], floats);
  await group.allGatherSingle(new Uint8Array(1), Buffer.alloc(1));
  await group.reduceScatterSingle(onDevice, tensor(onDevice, { offset: 1 }));
  await group.allToAllSingle(unknownType, unknownType);
  await group.gather(null, halves, 0);
  // @ts-expect-error -- an output of another type
  await group.allGatherSingle(doubles, floats);
  // @ts-expect-error -- one output of another type
  await group.allGather([floats, integers], floats);
  // @ts-expect-error -- the same storage, but another type
  await group.allToAllSingle(new Uint16Array(1), halves);
  // @ts-expect-error -- a view of another type
  await group.scatter(floats, [tensor(doubles)], 0);
  // @ts-expect-error -- inputs of another type
  group.reduceScatterSync(onDevice, [integers]);
  // @ts-expect-error -- outputs of another type
  group.allToAllSync([doubles], [floats]);
  // @ts-expect-error -- a plain array
  await group.allReduce([1, 2]);
  // @ts-expect-error -- bfloat16 lives in a Uint16Array
  tensor(floats, { dtype: "bfloat16" });
  // @ts-expect-error -- a view does not reinterpret
  tensor(floats, { dtype: "int32" });
}

export async function ops(): Promise<void> {
  await group.allReduce(integers, { op: "bxor" });
  await group.allReduce(flags, { op: "band" });
  await group.reduce(halves, 0, { op: premulSum(2) });
  await group.allReduce(unknownType, { op: "avg" });
  // @ts-expect-error -- a bitwise op on floats
  await group.allReduce(floats, { op: "band" });
  // @ts-expect-error -- a bitwise op on halves, although integers store them
  group.allReduceCoalescedSync([halves], { op: "bor" });
  // @ts-expect-error -- premulSum on integers
  await group.reduceScatterSingle(integers, integers, { op: premulSum(2) });
  // @ts-expect-error -- avg on bool
  await group.allReduce(flags, { op: "avg" });
  // @ts-expect-error -- no such op
  await group.allReduce(floats, { op: "mean" });
}

export async function generic<T extends TensorLike, U extends TensorLike>(out: T, x: T, other: U) {
  await group.allGatherSingle(out, x);
  await group.allGather([out, out], x);
  await group.gather([out], x, 0);
  await group.scatter(out, [x], 0);
  await group.reduceScatter(out, [x], { op: "max" });
  await group.allToAll([out], [x]);
  group.reduceScatterSingleSync(out, x);
  group.allToAllSingleSync(out, x);
  // @ts-expect-error -- the two may differ
  await group.allGatherSingle(other, x);
  // @ts-expect-error -- T may be of another type
  await group.allGatherSingle(floats, x);
  // @ts-expect-error -- T may hold floats
  await group.reduceScatterSingle(out, x, { op: "band" });
}

export async function genericFloats<T extends Float32Array | Float64Array>(out: T, x: T) {
  await group.reduceScatterSingle(out, x, { op: "avg" });
  // @ts-expect-error -- a bitwise op on floats
  await group.reduceScatterSingle(out, x, { op: "bor" });
}

export async function genericDType<D extends DType>(
  out: TensorLike<D>,
  x: Tensor<D>,
  op: ReduceOp<D>,
) {
  await group.allGatherSingle(out, out);
  await group.reduceScatterSingle(x, x);
  await group.allReduce(x, { op });
}

export async function options(signal: AbortSignal): Promise<void> {
  await group.barrier({ signal, label: "x", timeoutMs: 1 });
  // @ts-expect-error -- a Sync call takes no signal
  group.barrierSync({ signal });
  // @ts-expect-error -- nothing is reduced
  await group.broadcast(floats, 0, { op: "sum" });
  // @ts-expect-error -- only a receive can name any rank
  await group.send(floats, "any");
  // @ts-expect-error -- a send goes `to` a rank
  await group.batchSendRecv([{ send: floats, from: 0 }]);
}

export async function results(): Promise<void> {
  (await group.recv(floats, "any")) satisfies number;
  group.waitSync(group.allGatherObject({ n: 1 })) satisfies { n: number }[];
  (await group.split({ color: 0 })) satisfies ProcessGroup;
  const mesh = await group.mesh({ dp: 2, tp: 2 });
  mesh.tp satisfies ProcessGroup;
  // @ts-expect-error -- no such axis
  mesh.pp satisfies ProcessGroup;
  // @ts-expect-error -- a non-member gets null
  (await group.newGroup([0])) satisfies ProcessGroup;
  // @ts-expect-error -- null away from the root
  group.gatherObjectSync(1, 0) satisfies number[];
}

export async function scansAndIndices(): Promise<void> {
  await group.scan(integers, { op: "bor", exclusive: true });
  await group.allReduceWithIndex(halves, new BigInt64Array(1), { op: "max" });
  // @ts-expect-error -- a bitwise op on floats
  group.scanSync(floats, { op: "bor" });
  // @ts-expect-error -- only a scan is exclusive
  await group.allReduce(floats, { exclusive: true });
  // @ts-expect-error -- indices are integers
  await group.allReduceWithIndex(floats, floats, { op: "min" });
  // @ts-expect-error -- a sum has no winner
  await group.allReduceWithIndex(floats, integers, { op: "sum" });
  // @ts-expect-error -- the op has no default
  group.allReduceWithIndexSync(floats, integers);
}

export async function varyingLengths(): Promise<void> {
  (await group.allGatherVarying(floats)) satisfies Float32Array[];
  group.allGatherVaryingSync(halves) satisfies Uint16Array[];
  group.allToAllVaryingSync([Buffer.alloc(1)]) satisfies Buffer[];
  (await group.allToAllObject([{ n: 1 }])) satisfies { n: number }[];
  const outputSplits = new BigInt64Array(1);
  await group.allToAllSingle(floats, floats, { inputSplits: integers, outputSplits });
  // @ts-expect-error -- the results are of the input's type
  (await group.allToAllVarying([floats])) satisfies Float64Array[];
  // @ts-expect-error -- splits are integers
  await group.allToAllSingle(floats, floats, { inputSplits: floats });
}

export async function services(signal: AbortSignal): Promise<void> {
  (await group.probe("any", { tag: "any", timeoutMs: 0, signal }))?.dtype satisfies
    | DType
    | undefined;
  (await group.recvObject<string>("any", { tag: 1 })) satisfies string;
  for await (const message of group.messages<string>({ tag: 1, signal }))
    message satisfies { from: number; tag: number; value: string };
  for (const { value } of group.messagesSync<string>()) value satisfies string;
  (await group.splitByHost({ timeoutMs: 1 })).timeoutMs = group.timeoutMs;
  // @ts-expect-error -- null if it gives up
  group.probeSync(0) satisfies { length: number };
  // @ts-expect-error -- only a probe and a listener take any tag
  await group.recvObject(0, { tag: "any" });
  // @ts-expect-error -- a listener never times out
  group.messages({ timeoutMs: 1 });
  // @ts-expect-error -- a Sync call takes no signal
  group.messagesSync({ signal });
  // @ts-expect-error -- a rank cannot move
  group.localRank = 0;
}
