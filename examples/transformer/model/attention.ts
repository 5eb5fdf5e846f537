// Multi-head attention, with the heads split over the ranks of the tensor group.
import { ColumnParallelLinear, RowParallelLinear } from "@rankwise/autograd/tfjs";
import * as tf from "@tensorflow/tfjs";
import type { ModelConfig, Sublayer } from "./types.ts";

/** Hides from each position those after it. */
function causalMask(length: number): tf.Tensor {
  const mask = new Float32Array(length * length);
  for (let row = 0; row < length; row++)
    mask.fill(-1e9, row * length + row + 1, (row + 1) * length);
  return tf.tensor(mask, [length, length]);
}

export function attention(
  name: string,
  config: ModelConfig,
  { causal }: { causal: boolean },
): Sublayer {
  const { shared, hidden, heads, outputStd, dropout } = config;
  const square = { ...shared, inFeatures: hidden, outFeatures: hidden };
  const [query, key, value] = ["query", "key", "value"].map(
    (role) => new ColumnParallelLinear({ ...square, name: `${name}.${role}` }),
  );
  const output = new RowParallelLinear({ ...square, name: `${name}.output`, std: outputStd });
  const [ownHeads, width] = [heads / shared.group.size, hidden / heads];

  /** From [sequence, batch, features] to [batch, heads, sequence, width]. */
  const byHead = (x: tf.Tensor): tf.Tensor =>
    x.reshape([...x.shape.slice(0, 2), ownHeads, width]).transpose([1, 2, 0, 3]);

  return {
    parameters: [query, key, value, output].flatMap(({ parameters }) => parameters),
    apply(x, source, batch) {
      const [q, k, v] = [query.apply(x), key.apply(source), value.apply(source)].map(byHead);
      const [rows, , length] = q.shape;
      const scores = q.mul(width ** -0.5).matMul(k, false, true);
      const weights = (causal ? scores.add(causalMask(length)) : scores).softmax();
      const offset = [batch.firstRow, shared.group.rank * ownHeads, 0, 0];
      const mixed = dropout(weights, `${name}.weights`, batch, offset).matMul(v);
      return output.apply(mixed.transpose([2, 0, 1, 3]).reshape([length, rows, -1]));
    },
  };
}
