// Calls with their inputs spelled out as bytes, for all that PyTorch's Gloo supports and gets right.
import { toBfloat16, toFloat16 } from "@rankwise/core";
import { ARRAYS, toHex } from "./rank.js";

const range = (length) => Array.from({ length }, (_, index) => index);

let state = 1;
const random = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0);

/** With three ranks, a float sum must be exact for two orders to agree. With two, any sum does. */
function values(dtype, count, size) {
  const float = () => (size === 2 ? (random() - 2 ** 31) / 3 ** 18 : ((random() >>> 28) - 7.5) / 4);
  // A product of three such floats needs 12 bits, so half types get one bit each.
  const half = () => (size === 2 ? float() : Math.sign(float()) * 2 ** (random() >>> 30));
  if (dtype === "float16") return toFloat16(range(count).map(half));
  if (dtype === "bfloat16") return toBfloat16(range(count).map(half));
  const wide = () => (BigInt(random()) << 32n) + BigInt(random());
  const integer = { bool: () => random() >>> 31, int64: wide }[dtype] ?? (() => random() >> 3);
  return ARRAYS[dtype].from(range(count), dtype.startsWith("float") ? float : integer);
}

/** The lengths of one rank's inputs and outputs. */
function lengthsOf(method, n, size, isRoot) {
  const each = Array(size).fill(n);
  return (
    {
      allReduceCoalesced: [[n, 1, 3], []],
      allGather: [[n], each],
      allGatherSingle: [[n], [size * n]],
      gather: [[n], isRoot ? each : []],
      scatter: [isRoot ? each : [], [n]],
      reduceScatter: [each, [n]],
      reduceScatterSingle: [[size * n], [n]],
      allToAll: [each, each],
      allToAllSingle: [[size * n], [size * n]],
      batchSendRecv: [[n], [n]],
    }[method] ?? [[n], []]
  );
}

function describe(size, { method, dtype, op = "sum", root = size - 1, splits }, lengthsByRank) {
  const inputs = lengthsByRank.map(([counts]) => counts.map((n) => toHex(values(dtype, n, size))));
  const outputs = lengthsByRank.map(([, counts]) => counts);
  return { method, dtype, op, root, splits, inputs, outputs };
}

function evenCall(size, n, call) {
  const lengths = range(size).map((rank) => lengthsOf(call.method, n, size, rank === size - 1));
  return describe(size, call, lengths);
}

function splitCall(size) {
  const sent = (from, to) => (3 * from + 5 * to) % 4;
  const splits = range(size).map((rank) => [
    range(size).map((from) => sent(from, rank)),
    range(size).map((to) => sent(rank, to)),
  ]);
  const totals = (counts) => [counts.reduce((sum, count) => sum + count)];
  const lengths = splits.map(([received, sent]) => [totals(sent), totals(received)]);
  return describe(size, { method: "allToAllSingle", dtype: "int32", splits }, lengths);
}

/** PyTorch refuses an integer avg, and its sum of bools is not a bool. */
function opsFor(dtype) {
  if (dtype === "bool") return ["product", "min", "max", "band", "bor", "bxor"];
  const rest = dtype.includes("float") ? ["avg"] : ["band", "bor", "bxor"];
  return ["sum", "product", "min", "max", ...rest];
}

const REDUCING = [
  "allReduce",
  "allReduceCoalesced",
  "reduce",
  "reduceScatter",
  "reduceScatterSingle",
];
const MOVING = [
  "broadcast",
  "allGather",
  "allGatherSingle",
  "gather",
  "scatter",
  "allToAll",
  "allToAllSingle",
  "batchSendRecv",
];

export const callsFor = (size) => [
  ...Object.keys(ARRAYS).flatMap((dtype) => [
    ...MOVING.map((method) => evenCall(size, 21, { method, dtype })),
    ...REDUCING.flatMap((method) =>
      opsFor(dtype).map((op) => evenCall(size, 21, { method, dtype, op })),
    ),
  ]),
  ...[...REDUCING, ...MOVING].map((method) => evenCall(size, 40_001, { method, dtype: "float32" })),
  splitCall(size),
];
