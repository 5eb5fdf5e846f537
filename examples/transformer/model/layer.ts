// One transformer layer. Activations are [sequence, batch, hidden].
import { ColumnParallelLinear, LayerNorm, RowParallelLinear } from "@rankwise/autograd/tfjs";
import { attention } from "./attention.ts";

const gelu = (x) => x.mul(x.mul(1.702).sigmoid());

export const layerNorm = (name, { shared, hidden }) =>
  new LayerNorm({ ...shared, name, features: hidden });

function feedForward(name, { shared, hidden, outputStd: std }) {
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

/** Adds to its input what the branch makes of the normalized input. */
function residual(name, config, makeBranch, options) {
  const norm = layerNorm(`${name}.norm`, config);
  const branch = makeBranch(name, config, options);
  const { group, sequenceParallel } = config.shared;
  return {
    parameters: [...norm.parameters, ...branch.parameters],
    apply(x, batch, memory) {
      const normalized = norm.apply(x);
      const y = branch.apply(normalized, memory ?? normalized, batch);
      const offset = [sequenceParallel ? group.rank * y.shape[0] : 0, batch.firstRow, 0];
      return x.add(config.dropout(y, name, batch, offset));
    },
  };
}

/** With `crossAttention`, it also reads `memory`, the encoder's output. */
export function transformerLayer(name, config, { causal, crossAttention }) {
  const own = residual(`${name}.attention`, config, attention, { causal });
  const cross = crossAttention && residual(`${name}.cross`, config, attention, { causal: false });
  const dense = residual(`${name}.mlp`, config, feedForward);
  return {
    parameters: [own, cross, dense].flatMap((part) => (part ? part.parameters : [])),
    apply(x, memory, batch) {
      const y = own.apply(x, batch);
      return dense.apply(cross ? cross.apply(y, batch, memory) : y, batch);
    },
  };
}
