// Each method's arguments for a step of a random program, and the result that it must give.
import { isDeepStrictEqual } from "node:util";
import { defined, keysOf } from "../narrow.js";

/** @import { ProcessGroup, ReduceOptions, SendOrRecv, TagOptions } from "@rankwise/core" */
/** @import { Step } from "./plan.js" */
/** @typedef {Float32Array | Float64Array | Int32Array | Uint8Array} Values */
/**
 * @typedef {"allReduce" | "reduce" | "broadcast" | "allGatherSingle" | "gather" | "scatter"
 *   | "reduceScatterSingle" | "allToAllSingle" | "barrier" | "allGatherObject" | "batchSendRecv"
 *   | "send"} Method
 */
/**
 * @typedef {object} Tensors Makes a step's tensors. A block has the step's `count` elements.
 * @property {(blocks?: number) => Values} empty
 * @property {(from: number, to?: number) => Values} block What rank `from` has for rank `to`.
 * @property {(blockOf: (rank: number) => Values) => Values} joined A block for each rank, in order.
 * @property {(to?: number) => Values} reduced The reduction of every rank's block for rank `to`.
 */
/** @typedef {Step & Tensors & { rank: number, size: number }} StepOnRank */
/**
 * @typedef {object} Call One rank's part in a step.
 * @property {"recv"} [method] Replaces the step's method.
 * @property {unknown[]} args
 * @property {ReduceOptions & TagOptions} [options]
 * @property {() => unknown} [expected] What the first argument must hold after the call.
 * @property {unknown} [result] What the call must return. It is checked instead of `expected`.
 */

const ARRAYS = {
  float32: Float32Array,
  float64: Float64Array,
  int32: Int32Array,
  uint8: Uint8Array,
};
/** @type {Record<Step["op"], (a: number, b: number) => number>} */
const OPS = { sum: (a, b) => a + b, min: Math.min, max: Math.max };

/** @type {(length: number) => number[]} */
export const range = (length) => [...Array(length).keys()];

/**
 * The elements are small integers, so that the order of a reduction does not change its result.
 * @type {(step: Pick<Step, "dtype" | "count" | "op">, size: number, salt: number) => Tensors}
 */
function tensors({ dtype, count, op }, size, salt) {
  /** @type {Tensors["empty"]} */
  const empty = (blocks = 1) => new ARRAYS[dtype](blocks * count).fill(99);
  /** @type {Tensors["block"]} */
  function block(from, to = 0) {
    const x = empty();
    for (let i = 0; i < count; i++) x[i] = (from * 31 + to * 17 + salt * 7 + i * 13) % 97;
    return x;
  }
  /** @type {Tensors["joined"]} */
  function joined(blockOf) {
    const x = empty(size);
    for (const rank of range(size)) x.set(blockOf(rank), rank * count);
    return x;
  }
  /** @type {Tensors["reduced"]} */
  function reduced(to) {
    const x = block(0, to);
    for (let from = 1; from < size; from++) {
      const y = block(from, to);
      for (let i = 0; i < count; i++) x[i] = OPS[op](defined(x[i]), defined(y[i]));
    }
    return x;
  }
  return { empty, block, joined, reduced };
}

/** @type {Record<Method, (step: StepOnRank) => Call | undefined>} */
const CALLS = {
  allReduce: ({ rank, block, reduced, op }) => ({
    args: [block(rank)],
    options: { op },
    expected: reduced,
  }),
  reduce: ({ rank, root, block, reduced, op }) => ({
    args: [block(rank), root],
    options: { op },
    expected: () => (rank === root ? reduced() : block(rank)),
  }),
  broadcast: ({ rank, root, block }) => ({
    args: [block(rank), root],
    expected: () => block(root),
  }),
  allGatherSingle: ({ rank, size, empty, block, joined }) => ({
    args: [empty(size), block(rank)],
    expected: () => joined(block),
  }),
  gather: ({ rank, size, root, empty, block }) => ({
    args: [rank === root ? range(size).map(() => empty()) : null, block(rank), root],
    expected: () => (rank === root ? range(size).map((from) => block(from)) : null),
  }),
  scatter: ({ rank, size, root, empty, block }) => ({
    args: [empty(), rank === root ? range(size).map((to) => block(root, to)) : null, root],
    expected: () => block(root, rank),
  }),
  reduceScatterSingle: ({ rank, empty, block, joined, reduced, op }) => ({
    args: [empty(), joined((to) => block(rank, to))],
    options: { op },
    expected: () => reduced(rank),
  }),
  allToAllSingle: ({ rank, size, empty, block, joined }) => ({
    args: [empty(size), joined((to) => block(rank, to))],
    expected: () => joined((from) => block(from, rank)),
  }),
  barrier: () => ({ args: [], expected: () => undefined }),
  allGatherObject: ({ rank, size, count }) => ({
    args: [{ rank, text: "x".repeat(count) }],
    result: range(size).map((from) => ({ rank: from, text: "x".repeat(count) })),
  }),
  batchSendRecv({ rank, size, shift, tag, empty, block }) {
    const [to, from] = [(rank + shift) % size, (rank + size - shift) % size];
    /** @type {(received: Values) => SendOrRecv[]} */
    const batch = (received) => [
      { send: block(rank, to), to },
      { recv: received, from },
    ];
    return { args: [batch(empty())], options: { tag }, expected: () => batch(block(from, rank)) };
  },
  send({ rank, size, root, shift, tag, empty, block }) {
    const to = (root + shift) % size;
    const common = { options: { tag }, expected: () => block(root) };
    if (rank === root) return { ...common, args: [block(root), to] };
    return rank === to ? { ...common, method: "recv", args: [empty(), root] } : undefined;
  },
};

export const METHODS = keysOf(CALLS);

/** The methods in which each rank receives from every other, so that all must detect a mismatch. */
export const RECEIVES_FROM_ALL = /^(all|reduceScatter|barrier)/;

const POISON = 111;

/** @type {(value: unknown) => Values[]} */
function arraysIn(value) {
  if (ArrayBuffer.isView(value)) return [/** @type {Values} */ (value)];
  return typeof value === "object" && value ? Object.values(value).flatMap(arraysIn) : [];
}

/** @type {(array: Values) => boolean} */
export const isPoisoned = (array) => array.every((element) => element === POISON);

/**
 * Makes this rank's call for the step, if it has one. Resolves to whether the result was right.
 * @param {ProcessGroup} group
 * @param {Step} step
 * @param {number} salt Makes the step's data differ from other steps'.
 * @param {Values[]} poisoned Gains the call's buffers, which are overwritten once it has settled. No
 *   peer may see the new contents.
 * @returns {Promise<boolean | undefined>}
 */
export async function perform(group, step, salt, poisoned = []) {
  const { rank, size } = group;
  const call = CALLS[step.method]({ ...step, ...tensors(step, size, salt), rank, size });
  if (!call) return undefined;
  const { method = step.method, args, options, expected, result } = call;
  /** @type {keyof ProcessGroup} */
  const name = step.mode === "sync" ? `${method}Sync` : method;
  try {
    /** @type {unknown} */
    const value = await Reflect.apply(group[name], group, [
      ...args,
      { ...options, label: step.label },
    ]);
    return result ? isDeepStrictEqual(value, result) : isDeepStrictEqual(args[0], expected?.());
  } finally {
    for (const array of arraysIn(args)) poisoned.push(array.fill(POISON));
  }
}

/**
 * Resolves to whether an exchange between every two ranks was right. If a link or a rank was lost
 * before it, it rejects on every rank.
 * @type {(group: ProcessGroup) => Promise<boolean>}
 */
export async function tryEveryLink(group) {
  const { rank, size } = group;
  const { empty, block, joined } = tensors({ dtype: "int32", count: 1000, op: "sum" }, size, 0);
  const [received, sent] = [empty(size), joined((to) => block(rank, to))];
  await group.allToAllSingle(received, sent);
  await group.barrier();
  return isDeepStrictEqual(
    received,
    joined((from) => block(from, rank)),
  );
}
