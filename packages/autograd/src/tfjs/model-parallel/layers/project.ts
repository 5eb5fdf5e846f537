// The matrix product inside every linear layer. It keeps only its input for the backward pass.
import type { ProcessGroup } from "@rankwise/core";
import * as tf from "@tensorflow/tfjs-core";
import * as mappings from "../mappings.js";
import type { Mapping } from "../mappings.js";
import { alias } from "../../values.js";
import { operation } from "../operation.js";

/** How activations that are whole, or split by sequence, pass into and out of tensor-parallel layers. */
export interface Region {
  enter(this: void, x: tf.Tensor): tf.Tensor;
  leave(this: void, x: tf.Tensor): tf.Tensor;
}

export function regionOf(group: ProcessGroup, sequenceParallel: boolean): Region {
  const [enter, leave]: [Mapping, Mapping] = sequenceParallel
    ? [mappings.gatherFromSequenceParallelRegion, mappings.reduceScatterToSequenceParallelRegion]
    : [mappings.copyToTensorParallelRegion, mappings.reduceFromTensorParallelRegion];
  return { enter: (x) => enter(x, group), leave: (x) => leave(x, group) };
}

const NO_REGION: Region = { enter: (x) => x, leave: (x) => x };

// TensorFlow.js's gradient of a product of unequal ranks is broken, and a flat product is faster.
const flat = (x: tf.Tensor) => tf.reshape(x, [-1, x.shape.at(-1)!]);

function multiply(x: tf.Tensor, weight: tf.Tensor, transposed: boolean): tf.Tensor {
  const product = tf.matMul(flat(x), weight, false, transposed);
  return tf.reshape(product, x.shape.with(-1, product.shape[1]!));
}

/**
 * `x` times `weight`, or times its transpose. Given a region, `x` enters it first, and again in the
 * backward pass, so that a rank never keeps more than its own part of a sequence.
 */
export function project(
  x: tf.Tensor,
  weight: tf.Variable,
  { region: { enter, leave } = NO_REGION, transposed = false } = {},
): tf.Tensor {
  return operation("project", {
    inputs: [x, weight],
    // Saving the weight would copy it for every microbatch in flight.
    saved: [x],
    forward: () => multiply(enter(x), weight, transposed),
    backward(dy, [saved]) {
      const [inputs, gradients] = [flat(enter(saved!)), flat(dy)];
      return [
        leave(multiply(dy, weight, !transposed)),
        transposed ? tf.matMul(gradients, inputs, true) : tf.matMul(inputs, gradients, true),
      ];
    },
  });
}

/** Like `tf.add`, which would keep copies of both for the backward pass. */
export function addBias(x: tf.Tensor, bias: tf.Tensor | undefined): tf.Tensor {
  if (!bias) return x;
  return operation("addBias", {
    inputs: [x, bias],
    forward: () => tf.add(x, bias),
    backward: (dy) => [alias(dy), tf.sum(flat(dy), 0)],
  });
}
