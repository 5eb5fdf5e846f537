// Checks the backward rules on any group, backend and framework. It needs no test runner.
import assert from "node:assert/strict";
import { assertClose, runChecks, watched } from "../checks.js";
import { gradientCases, range, sample } from "./cases.js";
import { float64Framework } from "./float64.js";

/** Σ weights · tensors, in the framework. */
function dot({ tensor, add, multiply, sum }, tensors, weights) {
  const terms = tensors.map((x, k) => sum(multiply(x, tensor(weights[k], x.shape))));
  return terms.reduce((a, b) => add(a, b), tensor([0], []));
}

/** A rank's outputs, then the first and second derivatives of Σ weights · outputs² over all ranks. */
export function differentiate(framework, group, { inputs, outputs, call }, idleRank) {
  const { rank } = group;
  const ops = framework.collectives(group);
  const xs = sample(inputs(rank), rank, 0).map((x, k) => framework.tensor(x, inputs(rank)[k]));
  const loss = (...args) => {
    const squares = call(ops, args).map((y) => framework.multiply(y, y));
    return dot(framework, rank === idleRank ? [] : squares, sample(outputs(rank), rank, 1));
  };
  const gradient = (...args) => framework.grads(ops, loss, args);
  const slope = (...args) => dot(framework, gradient(...args), sample(inputs(rank), rank, 2));
  const ys = call(ops, xs);
  assert.deepEqual(
    ys.map((y) => y.shape),
    outputs(rank),
  );
  const [value, first, second] = [ys, gradient(...xs), framework.grads(ops, slope, xs)];
  const read = (tensors) => tensors.map(framework.values);
  return { value: read(value), first: read(first), second: read(second) };
}

/** The same, by central differences of the dense computation. */
function finiteDifferences({ rank, size }, { inputs, outputs, dense }, idleRank) {
  const all = range(size, (r) => sample(inputs(r), r, 0));
  const direction = range(size, (r) => sample(inputs(r), r, 2));
  const weights = range(size, (r) => sample(outputs(r), r, 1).flat());
  const loss = (at) =>
    range(size)
      .filter((r) => r !== idleRank)
      .flatMap((r) =>
        dense(at, r)
          .flat()
          .map((y, i) => weights[r][i] * y * y),
      )
      .reduce((a, b) => a + b, 0);
  const moved = (at, by) => at.map((xs, r) => xs.map((x, k) => x.map((v, i) => v + by(r, k, i))));
  const difference = (f, h) => (f(h) - f(-h)) / (2 * h);
  const partial = (at, k, i, h) =>
    difference((d) => loss(moved(at, (r, l, j) => (r === rank && l === k && j === i ? d : 0))), h);
  const along = (d) => moved(all, (r, k, i) => d * direction[r][k][i]);
  const perElement = (f) => all[rank].map((x, k) => x.map((_, i) => f(k, i)));
  return {
    value: dense(all, rank),
    first: perElement((k, i) => partial(all, k, i, 1e-5)),
    second: perElement((k, i) => difference((d) => partial(along(d), k, i, 1e-3), 1e-4)),
  };
}

function againstFiniteDifferences(framework, group) {
  const check = (testCase) => () => {
    // All communication comes first, so that one rank's failure leaves the others in step.
    const runs = [undefined, 0].map((idleRank) => [
      framework.scope(() => differentiate(framework, group, testCase, idleRank)),
      finiteDifferences(group, testCase, idleRank),
    ]);
    for (const [actual, expected] of runs) {
      for (const [what, tolerance] of Object.entries(framework.tolerance)) {
        assertClose(actual[what], expected[what], tolerance, what);
      }
    }
  };
  const cases = Object.entries(gradientCases(group.size));
  return Object.fromEntries(cases.map(([name, testCase]) => [name, check(testCase)]));
}

/** The gradient of the sum of `call`'s result, for an input of one element. */
const gradientOf = (framework, ops, value, call) =>
  framework.scope(() => {
    const [dx] = framework.grads(ops, (x) => framework.sum(call(x)), [
      framework.tensor([value], [1]),
    ]);
    return framework.values(dx)[0];
  });

function knownValuesOnThreeRanks(framework, group, pair) {
  const ops = framework.collectives(group);
  const expect = (inputs, call, gradients) => () =>
    assertClose(gradientOf(framework, ops, inputs[group.rank], call), gradients[group.rank], 1e-6);
  const reducing = (op) => (x) => ops.allReduce(x, { op });
  return {
    "sum of 1, 5, 3": expect([1, 5, 3], reducing("sum"), [3, 3, 3]),
    "avg of 1, 5, 3": expect([1, 5, 3], reducing("avg"), [1, 1, 1]),
    "max of 1, 5, 3": expect([1, 5, 3], reducing("max"), [0, 3, 0]),
    "min of 1, 5, 3": expect([1, 5, 3], reducing("min"), [3, 0, 0]),
    "product of 1, 5, 3": expect([1, 5, 3], reducing("product"), [45, 9, 15]),
    "product with a zero": expect([0, 5, 3], reducing("product"), [45, 0, 0]),
    "product with two zeros": expect([0, 5, 0], reducing("product"), [0, 0, 0]),
    "max with a tie": expect([5, 5, 3], reducing("max"), [1.5, 1.5, 0]),
    "reduceScatter with avg": expect(
      [1, 5, 3],
      (x) => ops.reduceScatter([x, x, x], { op: "avg" }),
      [1, 1, 1],
    ),
    "broadcast in the group [1, 2]": expect(
      [1, 5, 3],
      (x) => (pair ? framework.collectives(pair).broadcast(x, 0) : x),
      [1, 2, 0],
    ),
  };
}

function backwardCalls(framework, group) {
  const { rank, size } = group;
  const cases = gradientCases(size);
  /** Each call of a case's backward pass, as its method and the elements of its tensor arguments. */
  const calls = (name) =>
    framework.scope(() => {
      const elements = (x) =>
        Array.isArray(x) ? x.reduce((n, part) => n + part.length, 0) : x?.length;
      const seen = [];
      const ops = framework.collectives(
        watched(group, (method, args) =>
          seen.push([method, ...args.map(elements).filter(Boolean)]),
        ),
      );
      const shapes = cases[name].inputs(rank);
      const xs = sample(shapes, rank, 0).map((x, k) => framework.tensor(x, shapes[k]));
      const forward = (...args) => {
        cases[name].call(ops, args);
        seen.length = 0;
        return framework.tensor([0], []);
      };
      framework.grads(ops, forward, xs);
      return seen;
    });
  const expect =
    (name, ...expected) =>
    () =>
      assert.deepEqual(calls(name), expected);
  const onRoot = rank === size - 1 ? [2 * size] : [];
  const messages = [
    ["recvSync", 3],
    ["sendSync", 3],
  ];
  return {
    "allGather is one reduceScatter": expect("allGather", ["reduceScatterSync", 2, 2 * size]),
    "allGatherSingle is one reduceScatterSingle": expect("allGatherSingle, axis 1", [
      "reduceScatterSingleSync",
      4,
      4 * size,
    ]),
    "reduceScatter is one allGather": expect("reduceScatter sum", ["allGatherSync", 2 * size, 2]),
    "allReduce is one allReduce": expect("allReduce avg", ["allReduceSync", 4]),
    "allToAll is one allToAll": expect("allToAll", ["allToAllSync", 2 * size, 2 * size]),
    "allToAllSingle is one allToAllSingle": expect("allToAllSingle, inputSplits alone", [
      "allToAllSingleSync",
      2 * size,
      2 * size,
    ]),
    "broadcast is one reduce": expect("broadcast", ["reduceSync", 3]),
    "reduce is one broadcast": expect("reduce sum", ["broadcastSync", 3]),
    "gather is one scatter": expect("gather", ["scatterSync", 2, ...onRoot]),
    "scatter is one gather": expect("scatter", ["gatherSync", ...onRoot, 2]),
    ...(size > 1 && {
      "send is a recv": expect("send and recv", ...(rank > 0 ? messages : messages.toReversed())),
    }),
  };
}

/** Every rank of `world` calls it. It gives `{ name, error? }` for each check that this rank ran. */
export async function runGradientSuite(world, framework = float64Framework()) {
  const results = [
    ...(await runChecks(againstFiniteDifferences(framework, world))),
    ...(await runChecks(backwardCalls(framework, world), "the backward of ")),
  ];
  if (world.size === 3) {
    const pair = await world.newGroup([1, 2]);
    results.push(...(await runChecks(knownValuesOnThreeRanks(framework, world, pair))));
    await pair?.close();
  }
  // Rank 0 alone, and the others in reverse order.
  const part = await world.split({ color: Math.min(world.rank, 1), key: -world.rank });
  results.push(...(await runChecks(againstFiniteDifferences(framework, part), "in a sub-group: ")));
  await part.close();
  return results;
}
