// Differentiable collectives on `tf.Tensor`, with the gradient functions that are safe for them.
import type { ProcessGroup } from "@rankwise/core";
import * as tf from "@tensorflow/tfjs-core";
import { invalidArgument, show } from "../errors.js";
import { Collectives } from "../rules/collectives.js";
import { checkFloatTensor, tfjsAdapter } from "./adapter.js";
import { vjp, type Vjp } from "./tape.js";

/** Runs the forward pass of a loss, which must be a scalar. */
export function forwardLoss(f: () => tf.Scalar): Vjp<tf.Scalar> {
  return vjp(() => {
    const loss = f();
    checkFloatTensor(loss);
    if (loss.rank === 0) return loss;
    throw invalidArgument(`the loss must be a scalar, but has shape ${show(loss.shape)}`);
  });
}

/**
 * TensorFlow.js's own gradient functions skip a step whose result the loss does not use, which leaves
 * the other ranks waiting for it. These two run every collective's backward.
 */
export class Differentiable extends Collectives<tf.Tensor> {
  /** Like `tf.grads`. An argument that no rank's loss depends on gets zeros. */
  grads(f: (...xs: tf.Tensor[]) => tf.Tensor): (xs: tf.Tensor[], dy?: tf.Tensor) => tf.Tensor[] {
    return (xs, dy) => {
      if (!Array.isArray(xs)) throw invalidArgument("grads(f) takes an array of tensors");
      for (const x of xs) checkFloatTensor(x);
      return tf.tidy(() => {
        const pass = vjp(() => f(...xs));
        return pass
          .pullback([dy ?? tf.ones(pass.value.shape)], xs)
          .map((dx, index) => dx ?? tf.zeros(xs[index]!.shape));
      });
    };
  }

  /** Like `tf.variableGrads`. A variable that has no gradient is left out. */
  variableGrads(
    f: () => tf.Scalar,
    varList?: readonly tf.Variable[],
  ): { value: tf.Scalar; grads: tf.NamedTensorMap } {
    return tf.tidy(() => {
      // Optimizers keep their state by position, so the order is TensorFlow.js's own.
      const candidates = varList ?? Object.values(tf.engine().registeredVariables);
      const variables = candidates.filter(({ trainable }) => trainable);
      const pass = forwardLoss(f);
      const grads: tf.NamedTensorMap = {};
      pass.pullback([tf.scalar(1)], variables).forEach((gradient, index) => {
        if (gradient) grads[variables[index]!.name] = gradient;
      });
      return { value: pass.value, grads };
    });
  }
}

/** Collectives over `group` that take a `tf.Tensor`, return a new one, and have gradients. */
export const differentiable = (group: ProcessGroup): Differentiable =>
  new Differentiable(tfjsAdapter, group);
