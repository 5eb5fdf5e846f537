// Activation checkpointing against the same computation without it.
import assert from "node:assert/strict";
import { checkpointActivations, differentiable, parallelDropout } from "@rankwise/autograd/tfjs";
import * as tf from "@tensorflow/tfjs";
import { assertNear, random, weighted } from "./dense.js";
import { parallelBlock } from "./layer-checks.js";

export const recomputeChecks = (group) => ({
  "recomputing gives the very same gradients, through dropout and collectives"() {
    const drop = (x) => parallelDropout(x, { rate: 0.5, seed: group.rank });
    const { parameters, apply } = parallelBlock(group, true, drop);
    const xs = [random([3, 2, 6], group.rank + 1), ...parameters.map(({ variable }) => variable)];
    const gradients = (f) =>
      differentiable(group)
        .grads((x) => weighted(f(x)))(xs)
        .map((gradient) => gradient.arraySync());
    const once = (x) => checkpointActivations(apply, x);
    assert.deepEqual(gradients(once), gradients(apply));
    assert.deepEqual(
      gradients((x) => checkpointActivations((y) => once(once(y)), x)),
      gradients((x) => apply(apply(x))),
    );
  },

  "recomputing replays TensorFlow.js's own unseeded dropout"() {
    const { random: before } = Math;
    let mask;
    const dx = tf.grad((x) => {
      const y = checkpointActivations((input) => tf.dropout(tf.dropout(input, 0.5), 0.5), x);
      mask = y.arraySync();
      return y.sum();
    })(tf.ones([200]));
    assert.deepEqual(dx.arraySync(), mask);
    assert.deepEqual(new Set(mask), new Set([0, 4]));
    assert.equal(Math.random, before);
  },

  "recomputing takes several results, integer and repeated arguments, and captured tensors"() {
    const ids = tf.tensor1d([2, 0], "int32");
    const gradients = (run) =>
      tf.grads((x, captured) => {
        const f = (a, b, picks) => [a.mul(b).gather(picks), a.mul(captured).sin(), b];
        return tf.addN(run(f, x, x, ids).map(weighted));
      })([random([3]), random([3], 2)]);
    const expected = gradients((f, ...xs) => f(...xs));
    assertNear(tf.stack(gradients(checkpointActivations)), tf.stack(expected), "the gradients");
  },

  "recomputing keeps only the input, and leaks nothing"() {
    const x = random([100]);
    const deep = (input) => input.sin().sin().sin().sin();
    const before = tf.memory();
    let held;
    const dx = tf.grad((input) => {
      const y = checkpointActivations(deep, input);
      held = tf.memory().numBytes - before.numBytes;
      return y;
    })(x);
    assert.equal(held, 2 * 400, "the input's copy and the output");
    dx.dispose();
    assert.equal(tf.memory().numTensors, before.numTensors);
  },

  "a function that cannot be replayed is refused"() {
    let seed = 0;
    const drifting = (x) => parallelDropout(x, { rate: 0.5, seed: seed++ });
    const gradient = (f) => () => tf.grad(f)(random([50]));
    assert.throws(
      gradient((x) => checkpointActivations(drifting, x)),
      /gave another result when run again/,
    );
    assert.throws(
      gradient((x) => {
        const activation = x.sin();
        return checkpointActivations((y) => y.mul(activation), x);
      }),
      /pass it as an argument/,
    );
  },
});
