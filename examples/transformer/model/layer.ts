// One transformer layer. Activations are [sequence, batch, hidden].
import { ColumnParallelLinear, LayerNorm, RowParallelLinear } from "@rankwise/autograd/tfjs";
import type { Parameter } from "@rankwise/autograd/tfjs";
import type * as tf from "@tensorflow/tfjs";
import type { Batch } from "../batches.ts";
import { attention } from "./attention.ts";
import type { ModelConfig, Sublayer } from "./types.ts";

/** `memory` is the encoder's output, which only cross-attention reads. */
interface Block {
  parameters: Parameter[];
  apply(x: tf.Tensor, batch: Batch, memory?: tf.Tensor): tf.Tensor;
}

type MakeSublayer = (name: string, config: ModelConfig) => Sublayer;

/** The sigmoid approximation of GELU. */
const gelu = (x: tf.Tensor): tf.Tensor => x.mul(x.mul(1.702).sigmoid());

export const layerNorm = (name: string, { shared, hidden }: ModelConfig): LayerNorm =>
  new LayerNorm({ ...shared, name, features: hidden });

const causalAttention: MakeSublayer = (name, config) => attention(name, config, { causal: true });
const fullAttention: MakeSublayer = (name, config) => attention(name, config, { causal: false });

function feedForward(name: string, { shared, hidden, outputStd: std }: ModelConfig): Sublayer {
  const wide = 4 * hidden;
  const up = new ColumnParallelLinear({
    ...shared,
    name: `${name}.up`,
    inFeatures: hidden,
    outFeatures: wide,
  });
  const down = new RowParallelLinear({
    ...shared,
    name: `${name}.down`,
    inFeatures: wide,
    outFeatures: hidden,
    std,
  });
  return {
    parameters: [...up.parameters, ...down.parameters],
    apply: (x) => down.apply(gelu(up.apply(x))),
  };
}

/** A pre-norm residual connection: `x + dropout(sublayer(norm(x)))`. */
function residual(name: string, config: ModelConfig, makeSublayer: MakeSublayer): Block {
  const norm = layerNorm(`${name}.norm`, config);
  const sublayer = makeSublayer(name, config);
  const { group, sequenceParallel } = config.shared;
  return {
    parameters: [...norm.parameters, ...sublayer.parameters],
    apply(x, batch, memory) {
      const normalized = norm.apply(x);
      const y = sublayer.apply(normalized, memory ?? normalized, batch);
      const offset = [sequenceParallel ? group.rank * y.shape[0] : 0, batch.firstRow, 0];
      return x.add(config.dropout(y, name, batch, offset));
    },
  };
}

export function transformerLayer(
  name: string,
  config: ModelConfig,
  { causal, crossAttention }: { causal: boolean; crossAttention: boolean },
): Block {
  const self = residual(`${name}.attention`, config, causal ? causalAttention : fullAttention);
  const cross = crossAttention && residual(`${name}.cross`, config, fullAttention);
  const mlp = residual(`${name}.mlp`, config, feedForward);
  return {
    parameters: [self, cross, mlp].flatMap((block) => (block ? block.parameters : [])),
    apply(x, batch, memory) {
      const y = self.apply(x, batch);
      return mlp.apply(cross ? cross.apply(y, batch, memory) : y, batch);
    },
  };
}
