// Mappings and layers against dense models.
import assert from "node:assert/strict";
import * as parallel from "@rankwise/autograd/tfjs";
import * as tf from "@tensorflow/tfjs";
import { assertAsDense, assertNear, layerNorm, linear, partOf } from "./dense.js";
import { random, randomize, weighted } from "./dense.js";

const { ColumnParallelLinear, LayerNorm, RowParallelLinear, VocabParallelEmbedding } = parallel;
const [SEQUENCE, BATCH, HIDDEN, VOCABULARY] = [6, 2, 6, 7];
const SHAPE = [SEQUENCE, BATCH, HIDDEN];

const tokens = () =>
  tf
    .range(0, SEQUENCE * BATCH, 1, "int32")
    .mod(VOCABULARY)
    .cast("int32")
    .reshape([SEQUENCE, BATCH]);

/** Runs `f` on this rank's part of the sequence, if sequences are split. */
const onSequence = (group, isSplit, f) => (x) =>
  isSplit
    ? parallel.gatherFromSequenceParallelRegion(
        f(parallel.scatterToSequenceParallelRegion(x, group)),
        group,
        { replicated: true },
      )
    : f(x);

function denseCrossEntropy(logits, targets, smoothing) {
  const wanted = tf
    .oneHot(targets, VOCABULARY)
    .cast("float32")
    .mul(1 - smoothing);
  return tf
    .logSoftmax(logits)
    .mul(wanted.add(smoothing / VOCABULARY))
    .sum(-1)
    .neg();
}

/** Norm, column, row and a residual, which a dense `block` mirrors. */
export function parallelBlock(group, sequenceParallel, between = (x) => x.tanh()) {
  const shared = { group, sequenceParallel };
  const norm = new LayerNorm({ ...shared, name: "norm", features: HIDDEN });
  const up = new ColumnParallelLinear({ ...shared, name: "up", inFeatures: 6, outFeatures: 12 });
  const down = new RowParallelLinear({ ...shared, name: "down", inFeatures: 12, outFeatures: 6 });
  return {
    parameters: [norm, up, down].flatMap(({ parameters }) => parameters),
    apply: (x) => x.add(down.apply(between(up.apply(norm.apply(x))))),
  };
}

const block = (x, gain, shift, w1, b1, w2, b2) =>
  x.add(linear(linear(layerNorm(x, gain, shift), w1, b1).tanh(), w2, b2));

function mappingChecks(group) {
  const all = (shape, seed) => group.ranks.map((_, rank) => random(shape, seed + rank));
  const moves = {
    copy: (xs) => xs[group.rank],
    reduce: (xs) => tf.addN(xs),
    scatter: (xs, axis) => partOf(xs[group.rank], group, axis),
    gather: (xs, axis) => tf.concat(xs, axis),
    reduceScatter: (xs, axis) => partOf(tf.addN(xs), group, axis),
  };
  const check = (mapping, forward, backward, axis) => () => {
    const xs = all(SHAPE, 1);
    const y = mapping(xs[group.rank], group);
    assertNear(y, moves[forward](xs, axis), "the output");
    const dys = all(y.shape, 5);
    const dx = tf.grad((x) => mapping(x, group))(xs[group.rank], dys[group.rank]);
    assertNear(dx, moves[backward](dys, axis), "the gradient");
  };
  return Object.fromEntries(
    [
      [parallel.copyToTensorParallelRegion, "copy", "reduce"],
      [parallel.reduceFromTensorParallelRegion, "reduce", "copy"],
      [parallel.scatterToTensorParallelRegion, "scatter", "gather", 2],
      [parallel.gatherFromTensorParallelRegion, "gather", "scatter", 2],
      [parallel.scatterToSequenceParallelRegion, "scatter", "gather", 0],
      [parallel.gatherFromSequenceParallelRegion, "gather", "reduceScatter", 0],
      [parallel.reduceScatterToSequenceParallelRegion, "reduceScatter", "gather", 0],
    ].map((row) => [`mapping: ${row.slice(1).join(", ")}`, check(...row)]),
  );
}

const activationChecks = (group, sequenceParallel, mode) => ({
  [`a block${mode}`]() {
    const { parameters, apply } = parallelBlock(group, sequenceParallel);
    assertAsDense(random(SHAPE), parameters, onSequence(group, sequenceParallel, apply), block);
  },

  [`a tied embedding and its loss, with label smoothing 0.1${mode}`]() {
    const shared = { group, vocabularySize: VOCABULARY };
    const options = { ...shared, name: "table", features: HIDDEN, sequenceParallel };
    const embedding = new VocabParallelEmbedding(options);
    const [ids, targets] = [tokens(), tokens().reverse()];
    const own = (x) => (sequenceParallel ? parallel.scatterToSequenceParallelRegion(x, group) : x);
    assertAsDense(
      random(SHAPE),
      embedding.parameters,
      (x) => {
        const logits = embedding.logits(embedding.apply(ids).add(own(x)));
        return parallel.vocabParallelCrossEntropy(logits, targets, {
          ...shared,
          labelSmoothing: 0.1,
        });
      },
      (x, table) => {
        const embedded = table.gather(ids.flatten()).reshape(SHAPE);
        return denseCrossEntropy(linear(embedded.add(x), table.transpose()), targets, 0.1);
      },
    );
  },
});

export const layerChecks = (group, alone) => ({
  ...mappingChecks(group),
  ...activationChecks(group, false, ""),
  ...activationChecks(group, true, ", sequence-parallel"),

  "gatherOutput and scatterInput, without a bias, to the second derivative"() {
    const sizes = { group, inFeatures: HIDDEN, outFeatures: HIDDEN, bias: false };
    const column = new ColumnParallelLinear({ ...sizes, name: "column", gatherOutput: true });
    const row = new RowParallelLinear({ ...sizes, name: "row", scatterInput: true });
    const own = (x) => row.apply(column.apply(x).sin());
    const dense = (x, w1, w2) => linear(linear(x, w1).sin(), w2);
    const parameters = [column.weight, row.weight];
    assertAsDense(random(SHAPE), parameters, own, dense);
    const second = (f) =>
      tf.grad((x) => weighted(tf.grad((y) => weighted(f(y)))(x)))(random(SHAPE));
    const weights = randomize(parameters);
    assertNear(
      second(own),
      second((x) => dense(x, ...weights)),
      "the second derivative",
    );
  },

  "a row-sharded linear, over batches of different sizes"() {
    const layer = new parallel.RowShardedLinear({
      group,
      name: "a",
      inFeatures: 6,
      outFeatures: 5,
    });
    const weights = randomize(layer.parameters);
    const batches = group.ranks.map((_, rank) => random([rank + 1, 6], rank + 1));
    const x = batches[group.rank];
    assertNear(layer.apply(x), linear(x, ...weights), "the output");
    const allLosses = (w, b, ...xs) => tf.addN(xs.map((one) => weighted(linear(one, w, b))));
    const [dw, db, ...dxs] = tf.grads(allLosses)([...weights, ...batches]);
    const own = [x, layer.weight.variable, layer.bias.variable];
    const gradients = tf.grads((input) => weighted(layer.apply(input)))(own);
    assertNear(gradients[0], dxs[group.rank], "the input's gradient");
    assertNear(layer.weight.gather(gradients[1]), dw, "the weight's gradient");
    assertNear(gradients[2], db, "the bias's gradient");
  },

  "a sequence-parallel layer norm has the same weights on all ranks after two steps"() {
    const trained = (over) => {
      const norm = new LayerNorm({ group: over, name: "a", features: 6, sequenceParallel: true });
      const optimizer = tf.train.sgd(0.1);
      const model = onSequence(over, true, (x) => norm.apply(x));
      for (const step of [1, 2]) optimizer.minimize(() => weighted(model(random(SHAPE, step))));
      return tf.stack(Object.values(norm.gatherDense()));
    };
    const weights = trained(group);
    assertNear(weights, trained(alone), "the weights");
    assert.notEqual(weights.arraySync()[0][0], 1);
    const copies = group.allGatherObjectSync(weights.arraySync());
    for (const copy of copies) assert.deepEqual(copy, copies[0]);
  },

  "the loss is exact for huge and masked logits, and zero for ignored targets"() {
    const row = [1e4, 1e4, -Infinity, 0, 0, 0];
    const logits = partOf(tf.tensor([row, row]), group, 1);
    const loss = (x) =>
      parallel.vocabParallelCrossEntropy(x, tf.tensor1d([1, -100], "int32"), {
        group,
        vocabularySize: 6,
      });
    assertNear(loss(logits), tf.tensor([Math.LN2, 0]), "the loss");
    const expected = tf.tensor([[0.5, -0.5, 0, 0, 0, 0], Array(6).fill(0)]);
    assertNear(tf.grad(loss)(logits), partOf(expected, group, 1), "the gradient");
  },

  "a seed gives the same model at any layout, and another seed or name another"() {
    const dense = (Layer, options) =>
      new Layer({ name: "a", seed: 3, ...options }).gatherDense().weight.arraySync();
    const sizes = { inFeatures: 6, outFeatures: 12 };
    const expected = dense(ColumnParallelLinear, { ...sizes, group: alone });
    for (const Layer of [ColumnParallelLinear, RowParallelLinear, parallel.RowShardedLinear]) {
      assert.deepEqual(dense(Layer, { ...sizes, group }), expected);
      assert.notDeepEqual(dense(Layer, { ...sizes, group, seed: 4 }), expected);
      assert.notDeepEqual(dense(Layer, { ...sizes, group, name: "b" }), expected);
    }
    const table = (over) =>
      dense(VocabParallelEmbedding, { group: over, vocabularySize: VOCABULARY, features: 3 });
    assert.deepEqual(table(group), table(alone));
  },

  "layers load from and gather to dense weights"() {
    const layer = new ColumnParallelLinear({ group, name: "a", inFeatures: 2, outFeatures: 6 });
    const dense = { weight: random([2, 6]), bias: random([6]) };
    layer.loadDense(dense);
    assert.deepEqual(layer.weight.variable.arraySync(), partOf(dense.weight, group, 1).arraySync());
    const { weight, bias } = layer.gatherDense();
    assert.deepEqual(weight.arraySync(), dense.weight.arraySync());
    assert.deepEqual(bias.arraySync(), dense.bias.arraySync());
    assert.throws(() => layer.loadDense({ weight }), /has \[ 'weight', 'bias' \], but was given/);
    assert.throws(() => layer.loadDense({ weight: bias, bias }), /"a.weight" has shape \[ 2, 6 \]/);
  },

  "dropout drops the same elements at any layout, and their gradients"() {
    const x = random(SHAPE);
    const options = { rate: 0.5, seed: "step 1" };
    const dense = parallel.parallelDropout(x, options);
    for (const axis of [0, 2]) {
      const offset = [0, 0, 0].with(axis, (group.rank * 6) / group.size);
      const drop = (part) => parallel.parallelDropout(part, { ...options, offset });
      const part = partOf(x, group, axis);
      assertNear(drop(part), partOf(dense, group, axis), "the output");
      assertNear(tf.grad(drop)(part), drop(tf.onesLike(part)), "the gradient");
    }
  },
});

/** For a group of two. */
export const layerRefusals = (group) => ({
  "a hidden size of 5 works where it is not split, and is refused by name where it is"() {
    const options = { group, name: "odd", inFeatures: 5, outFeatures: 4 };
    const layer = new ColumnParallelLinear({ ...options, gatherOutput: true });
    assertAsDense(random([3, 5]), layer.parameters, (x) => layer.apply(x), linear);
    const refusal = (option) => new RegExp(`${option} of "odd" is 5, which 2 ranks cannot share`);
    assert.throws(() => new RowParallelLinear(options), refusal("inFeatures"));
    assert.throws(() => new parallel.RowShardedLinear(options), refusal("inFeatures"));
    assert.throws(
      () => new ColumnParallelLinear({ ...options, outFeatures: 5 }),
      refusal("outFeatures"),
    );
    assert.throws(
      () => parallel.scatterToTensorParallelRegion(random([2, 5]), group),
      /axis 1 of shape \[ 2, 5 \] has length 5, which 2 ranks cannot share/,
    );
  },

  "bad options and inputs are refused"() {
    const sizes = { group, name: "a", inFeatures: 4, outFeatures: 4 };
    const table = new VocabParallelEmbedding({ group, name: "t", vocabularySize: 4, features: 2 });
    const norm = new LayerNorm({ group, name: "n", features: 2 });
    const ids = (...values) => tf.tensor1d(values, "int32");
    const loss = (logits, targets, options) => () =>
      parallel.vocabParallelCrossEntropy(logits, targets, { group, vocabularySize: 4, ...options });
    const column = (options) => () => new ColumnParallelLinear({ ...sizes, ...options });
    const refusals = [
      [column({ gatherOutput: true, sequenceParallel: true }), /both gatherOutput and sequence/],
      [column({ sequenceParalel: true }), /ColumnParallelLinear has no option "sequenceParalel"/],
      [column({ name: undefined }), /name must be a non-empty string/],
      [column({ group: undefined }), /must be a ProcessGroup/],
      [() => new RowParallelLinear(sizes).apply(random([3, 4])), /takes \[..., 2\] on each rank/],
      [() => table.apply(ids(0, 4)), /holds 4, which is outside the vocabulary of 4/],
      [() => table.apply(tf.tensor([1])), /must be an int32 tensor, but is float32/],
      [loss(random([1, 2]), ids(-1)), /targets holds -1/],
      [loss(random([1, 4]), ids(0)), /the logits must have shape \[ 1, 2 \]/],
      [loss(random([1, 2]), ids(0), { labelSmoothing: 2 }), /labelSmoothing must be from 0 to 1/],
      [() => parallel.parallelDropout(random([2]), { rate: 1, seed: 1 }), /rate must be/],
      [() => parallel.parallelDropout(random([2]), { rate: 0.1 }), /seed must be/],
      [() => tf.grad(tf.grad((x) => norm.apply(x)))(random([2])), /has no second derivative/],
    ];
    for (const [call, message] of refusals) assert.throws(call, message);
  },

  "first weights are normal, and dropout keeps the mean"() {
    const { variable } = new parallel.Parameter({ name: "a", shape: [200, 200], mean: 1, std: 2 });
    const z = variable.sub(1).div(2);
    const near = (x, value) => Math.abs(x.mean().arraySync() - value) < 0.03 * Math.max(1, value);
    assert.ok(near(z, 0) && near(z.square(), 1) && near(z.square().square(), 3));
    assert.ok(near(z.slice([1, 0]).mul(z.slice([0, 0], [199, 200])), 0), "rows are correlated");
    assert.ok(near(z.slice([0, 1]).mul(z.slice([0, 0], [200, 199])), 0), "columns are correlated");
    const kept = parallel.parallelDropout(tf.ones([200, 200]), { rate: 0.25, seed: 1 });
    assert.ok(near(kept, 1) && near(kept.sign(), 0.75));
  },
});
