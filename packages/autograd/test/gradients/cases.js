// Each collective as a rank calls it, beside the same computation done in one place on plain arrays.
import { premulSum } from "@rankwise/core";
import { sizeOf } from "./float64.js";

export const range = (length, f = (i) => i) => Array.from({ length }, (_, i) => f(i));
const total = (numbers) => numbers.reduce((a, b) => a + b, 0);

const factorOf = (rank) => 1.5 - rank;
const REDUCERS = {
  sum: total,
  avg: (terms) => total(terms) / terms.length,
  premulSum: (terms) => total(terms.map((term, rank) => term * factorOf(rank))),
  min: (terms) => Math.min(...terms),
  max: (terms) => Math.max(...terms),
  product: (terms) => terms.reduce((a, b) => a * b),
};

const first = (all) => all.map(([x]) => x);
const runOf = (shape, axis) => sizeOf(shape.slice(axis));

/** The `index`-th of each `parts` runs of `run` elements: a part of a tensor cut along an axis. */
const cut = (values, run, parts, index) =>
  values.filter((_, i) => Math.floor(i / run) % parts === index);

const join = (parts, run) =>
  range(parts[0].length / run).flatMap((i) =>
    parts.flatMap((p) => p.slice(i * run, (i + 1) * run)),
  );

/** Shapes that differ by rank, down to no rows at all. */
const uneven = (rank) => [(rank + 2) % 3, 2];

function reductions(size, name) {
  const root = size - 1;
  const op = ({ group }) => (name === "premulSum" ? premulSum(factorOf(group.rank)) : name);
  const reduced = (xs) => xs[0].map((_, i) => REDUCERS[name](xs.map((x) => x[i])));
  const scattering = (shapeOf) => ({
    inputs: () => range(size, shapeOf),
    outputs: (rank) => [shapeOf(rank)],
    call: (ops, xs) => [ops.reduceScatter(xs, { op: op(ops) })],
    dense: (all, rank) => [reduced(all.map((xs) => xs[rank]))],
  });
  const along = (axis) => ({
    inputs: () => [[2, 2].with(axis, 2 * size)],
    outputs: () => [[2, 2]],
    call: (ops, [x]) => [ops.reduceScatterSingle(x, { axis, op: op(ops) })],
    dense: (all, rank) => [cut(reduced(first(all)), runOf([2, 2], axis), size, rank)],
  });
  return {
    [`allReduce ${name}`]: {
      inputs: () => [[2, 2]],
      outputs: () => [[2, 2]],
      call: (ops, [x]) => [ops.allReduce(x, { op: op(ops) })],
      dense: (all) => [reduced(first(all))],
    },
    [`reduce ${name}`]: {
      inputs: () => [[3]],
      outputs: (rank) => (rank === root ? [[3]] : []),
      call: (ops, [x]) => [ops.reduce(x, root, { op: op(ops) }) ?? []].flat(),
      dense: (all, rank) => (rank === root ? [reduced(first(all))] : []),
    },
    [`reduceScatter ${name}`]: scattering(() => [2]),
    [`reduceScatter ${name}, uneven`]: scattering(uneven),
    [`reduceScatterSingle ${name}`]: along(0),
    [`reduceScatterSingle ${name}, last axis`]: along(-1),
  };
}

function movements(size, suffix, shapeOf) {
  const root = size - 1;
  const each = range(size, shapeOf);
  const between = (from, to) => shapeOf(2 * from + to);
  const rows = (from, to) => between(from, to)[0];
  const splits = (rank) => ({
    inputSplits: range(size, (to) => rows(rank, to)),
    outputSplits: range(size, (from) => rows(from, rank)),
  });
  const exchangingRows = (options) => ({
    inputs: (rank) => [[total(splits(rank).inputSplits), 2]],
    outputs: (rank) => [[total(splits(rank).outputSplits), 2]],
    call: (ops, [x]) => [ops.allToAllSingle(x, options(splits(ops.group.rank)))],
    dense: (all, rank) => [
      all.flatMap(([x], from) => {
        const start = 2 * total(range(rank, (to) => rows(from, to)));
        return x.slice(start, start + 2 * rows(from, rank));
      }),
    ],
  });
  return {
    [`allGather${suffix}`]: {
      inputs: (rank) => [shapeOf(rank)],
      outputs: () => each,
      call: (ops, [x]) => ops.allGather(x),
      dense: first,
    },
    [`gather${suffix}`]: {
      inputs: (rank) => [shapeOf(rank)],
      outputs: (rank) => (rank === root ? each : []),
      call: (ops, [x]) => ops.gather(x, root) ?? [],
      dense: (all, rank) => (rank === root ? first(all) : []),
    },
    [`scatter${suffix}`]: {
      inputs: (rank) => (rank === root ? each : []),
      outputs: (rank) => [shapeOf(rank)],
      call: (ops, xs) => [ops.scatter(shapeOf(ops.group.rank), xs.length > 0 ? xs : null, root)],
      dense: (all, rank) => [all[root][rank]],
    },
    [`allToAll${suffix}`]: {
      inputs: (rank) => range(size, (to) => between(rank, to)),
      outputs: (rank) => range(size, (from) => between(from, rank)),
      call: (ops, xs) => ops.allToAll(xs),
      dense: (all, rank) => all.map((xs) => xs[rank]),
    },
    [`allToAllSingle${suffix}`]: exchangingRows((both) => (suffix ? both : {})),
    [`allToAllSingle${suffix}, inputSplits alone`]: exchangingRows(({ inputSplits }) => ({
      inputSplits,
    })),
    ...(suffix && {
      [`allToAllSingle${suffix}, splits in TypedArrays`]: exchangingRows((both) => ({
        inputSplits: Int32Array.from(both.inputSplits),
        outputSplits: BigInt64Array.from(both.outputSplits, BigInt),
      })),
    }),
  };
}

const gatheringAlong = (size, axis) => ({
  inputs: () => [[2, 1, 2]],
  outputs: () => [[2, 1, 2].with(axis, [2, 1, 2][axis] * size)],
  call: (ops, [x]) => [ops.allGatherSingle(x, { axis })],
  dense: (all) => [join(first(all), runOf([2, 1, 2], axis))],
});

/** Rank 0 alone sends first, so that no send needs a buffer. */
const ring = (size) => ({
  inputs: () => [[3]],
  outputs: () => [[3]],
  call(ops, [x]) {
    const { rank } = ops.group;
    if (rank === 0) ops.send(x, 1);
    const y = ops.recv([3], (rank + size - 1) % size);
    if (rank > 0) ops.send(x, (rank + 1) % size);
    return [y];
  },
  dense: (all, rank) => all.at(rank - 1),
});

/**
 * By name: the shapes of a rank's `inputs` and `outputs`, its `call`, and `dense`, which gives its
 * outputs from the inputs of all ranks.
 */
export const gradientCases = (size) => ({
  ...Object.assign({}, ...Object.keys(REDUCERS).map((name) => reductions(size, name))),
  ...movements(size, "", () => [1, 2]),
  ...movements(size, ", uneven", uneven),
  ...Object.fromEntries(
    range(3, (axis) => [`allGatherSingle, axis ${axis}`, gatheringAlong(size, axis)]),
  ),
  broadcast: {
    inputs: () => [[3]],
    outputs: () => [[3]],
    call: (ops, [x]) => [ops.broadcast(x, size - 1)],
    dense: (all) => all[size - 1],
  },
  ...(size > 1 && { "send and recv": ring(size) }),
});

/** Values for tensors of some shapes, from -1.3 to 1.3, never 0, and far from any other rank's. */
export const sample = (shapes, rank, salt) =>
  shapes.map((shape, k) =>
    range(sizeOf(shape), (i) => (((rank * 5 + k * 3 + i * 7 + salt) % 13) - 6.5) / 5),
  );
