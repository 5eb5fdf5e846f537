// Dropout that drops the same elements of the dense tensor at any layout.
import * as tf from "@tensorflow/tfjs-core";
import { checkNoOtherOptions, invalidArgument, show } from "../../../errors.js";
import { checkSeed, uniformBlock, type Seed } from "../../../random.js";
import { checkFloatTensor } from "../../adapter.js";
import { alias, valuesOf } from "../../values.js";
import { operation } from "../operation.js";

export interface DropoutOptions {
  /** From 0 up to, but not including, 1. */
  rate: number;
  /** The same on all ranks, and different for each step and each place in the model. */
  seed: Seed;
  /** Where `x` starts in the dense tensor, along each axis. Defaults to zeros. */
  offset?: readonly number[] | undefined;
}

/** Dropout that drops the same elements at any layout. The backward pass redraws its mask. */
export function parallelDropout(x: tf.Tensor, options: DropoutOptions): tf.Tensor {
  checkFloatTensor(x);
  const { rate, seed, offset = x.shape.map(() => 0), ...others } = options;
  checkNoOtherOptions("parallelDropout", others);
  checkSeed(seed);
  if (typeof rate !== "number" || !(rate >= 0 && rate < 1)) {
    throw invalidArgument(`rate must be at least 0 and below 1, but is ${show(rate)}`);
  }
  if (!Array.isArray(offset) || offset.length !== x.rank || !offset.every(Number.isSafeInteger)) {
    throw invalidArgument(`offset must be ${x.rank} integers, but is ${show(offset)}`);
  }
  if (rate === 0) return alias(x);
  const again = { rate, seed, offset: [...offset] };
  return operation("dropout", {
    inputs: [x],
    forward() {
      const values = valuesOf(x);
      const draws = uniformBlock(`dropout/${seed}`, { offset, shape: x.shape });
      return tf.tensor(
        draws.map((draw, at) => (draw > rate ? values[at]! / (1 - rate) : 0)),
        x.shape,
      );
    },
    backward: (dy) => [parallelDropout(dy, again)],
  });
}
