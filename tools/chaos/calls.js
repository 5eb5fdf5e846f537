// Each method's arguments for a step of a random program, and the result that it must give.
import { isDeepStrictEqual } from "node:util";

const ARRAYS = {
  float32: Float32Array,
  float64: Float64Array,
  int32: Int32Array,
  uint8: Uint8Array,
};
const OPS = { sum: (a, b) => a + b, min: Math.min, max: Math.max };

export const range = (length) => [...Array(length).keys()];

/** Tensors of small integers, which every order of reduction adds up alike. */
function tensors({ dtype, count, op }, size, salt) {
  const empty = (blocks = 1) => new ARRAYS[dtype](blocks * count).fill(99);
  /** What rank `from` has for rank `to`. */
  function block(from, to = 0) {
    const x = empty();
    for (let i = 0; i < count; i++) x[i] = (from * 31 + to * 17 + salt * 7 + i * 13) % 97;
    return x;
  }
  function joined(blockOf) {
    const x = empty(size);
    for (const rank of range(size)) x.set(blockOf(rank), rank * count);
    return x;
  }
  function reduced(to) {
    const x = block(0, to);
    for (let from = 1; from < size; from++) {
      const y = block(from, to);
      for (let i = 0; i < count; i++) x[i] = OPS[op](x[i], y[i]);
    }
    return x;
  }
  return { empty, block, joined, reduced };
}

/** Each gives `args`, of which the first must end up as `expected()`, unless there is a `result`. */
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

export const METHODS = Object.keys(CALLS);

/** Those in which every rank hears from every other, so that none may overlook a mismatch. */
export const ALL_HEAR = /^(all|reduceScatter|barrier)/;

const POISON = 111;

function arraysIn(value) {
  if (ArrayBuffer.isView(value)) return [value];
  return typeof value === "object" && value ? Object.values(value).flatMap(arraysIn) : [];
}

export const isUntouched = (array) => array.every((element) => element === POISON);

/**
 * Makes this rank's call for the step, if it has one. Resolves to whether the result was right.
 * Once the call has settled its buffers are overwritten, which no peer may see, and put in `spent`.
 */
export async function perform(group, step, salt, spent = []) {
  const { rank, size } = group;
  const call = CALLS[step.method]({ ...step, ...tensors(step, size, salt), rank, size });
  if (!call) return undefined;
  const { method = step.method, args, options, expected, result } = call;
  const name = step.mode === "sync" ? `${method}Sync` : method;
  try {
    const value = await group[name](...args, { ...options, label: step.label });
    return result ? isDeepStrictEqual(value, result) : isDeepStrictEqual(args[0], expected());
  } finally {
    for (const array of arraysIn(args)) spent.push(array.fill(POISON));
  }
}
