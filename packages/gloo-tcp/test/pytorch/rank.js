// Makes the same calls as rank.py with Rankwise, and gives this rank's results.
import { tensor } from "@rankwise/core";
import { onEachTransport } from "../conformance/ranks.js";

export const ARRAYS = {
  float32: Float32Array,
  float64: Float64Array,
  float16: Uint16Array,
  bfloat16: Uint16Array,
  int8: Int8Array,
  uint8: Uint8Array,
  int32: Int32Array,
  int64: BigInt64Array,
  bool: Uint8Array,
};

export const toHex = (array) => Buffer.from(array.buffer).toString("hex");

async function run(world, { method, dtype, op, root, inputs, outputs, splits }) {
  const { rank, size } = world;
  const wrap = (source) => tensor(new ARRAYS[dtype](source), { dtype });
  const x = inputs[rank].map((text) => wrap(new Uint8Array(Buffer.from(text, "hex")).buffer));
  const y = outputs[rank].map(wrap);
  const [outputSplits, inputSplits] = splits?.[rank] ?? [];
  const ring = [
    { send: x[0], to: (rank + 1) % size },
    { recv: y[0], from: (rank + size - 1) % size },
  ];
  const args = {
    allReduce: [x[0], { op }],
    allReduceCoalesced: [x, { op }],
    reduce: [x[0], root, { op }],
    broadcast: [x[0], root],
    allGather: [y, x[0]],
    allGatherSingle: [y[0], x[0]],
    gather: [y, x[0], root],
    scatter: [y[0], x, root],
    reduceScatter: [y[0], x, { op }],
    reduceScatterSingle: [y[0], x[0], { op }],
    allToAll: [y, x],
    allToAllSingle: [y[0], x[0], { outputSplits, inputSplits }],
    batchSendRecv: [ring],
  };
  await world[method](...args[method]);
  return (y.length > 0 ? y : x).map(({ data }) => toHex(data));
}

export default function rank({ args: calls }) {
  return onEachTransport(async (world) => {
    const results = [];
    for (const call of calls) results.push(await run(world, call));
    return results;
  });
}
