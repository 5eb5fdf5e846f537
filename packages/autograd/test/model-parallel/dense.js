// Dense models in plain TensorFlow.js, and comparisons with them.
import * as tf from "@tensorflow/tfjs";
import { assertClose } from "../checks.js";

export const random = (shape, seed = 1) => tf.randomNormal(shape, 0, 1, "float32", seed);

export const assertNear = (actual, expected, what) =>
  assertClose(actual.arraySync(), expected.arraySync(), 1e-4, what);

/** A loss in which each element counts differently. */
export const weighted = (y) => y.mul(random(y.shape, 99)).sum();

/** A rank's equal part of an axis. */
export const partOf = (x, { rank, size }, axis) =>
  size === 1 ? x : tf.split(x, size, axis < 0 ? axis + x.rank : axis)[rank];

export const linear = (x, weight, bias = 0) =>
  x
    .reshape([-1, weight.shape[0]])
    .matMul(weight)
    .add(bias)
    .reshape([...x.shape.slice(0, -1), -1]);

export function layerNorm(x, weight, bias) {
  const { mean, variance } = tf.moments(x, -1, true);
  return x.sub(mean).div(variance.add(1e-5).sqrt()).mul(weight).add(bias);
}

/** Gives all parameters dense values, so that no bias is zero and no gain is one. */
export const randomize = (parameters) =>
  parameters.map((parameter, index) => {
    const dense = random(parameter.shape, 10 + index);
    parameter.load(dense);
    return dense;
  });

/** `parallel(x)` and `dense(x, ...weights)` give the same result, and the same gradients. */
export function assertAsDense(x, parameters, parallel, dense) {
  const weights = randomize(parameters);
  assertNear(parallel(x), dense(x, ...weights), "the output");
  const expected = tf.grads((...xs) => weighted(dense(...xs)))([x, ...weights]);
  const variables = parameters.map(({ variable }) => variable);
  const [dx, ...slices] = tf.grads((input) => weighted(parallel(input)))([x, ...variables]);
  assertNear(dx, expected[0], "the input's gradient");
  parameters.forEach((parameter, index) => {
    assertNear(parameter.gather(slices[index]), expected[index + 1], parameter.name);
  });
}
